#include "program/link_graph.h"

#include "program/project.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "model/source_facts.h"
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>

namespace culift {
namespace {

/// Of bundles within each other. What lies deeper counts as prebuilt, so nothing is missing for certain.
constexpr int kDeepestNesting = 200;

bool joinsObjects(const Step &step) { return step.action != Action::Compile && step.action != Action::Other; }

bool sharesRecipe(const Step &a, const Step &b) {
  return a.command.makeRule && b.command.makeRule && a.command.makeRule->recipe == b.command.makeRule->recipe &&
         a.command.makeRule->target.str() == b.command.makeRule->target.str();
}

LinkItem::Kind kindOf(Path file, const Input &input, const Step *madeBy) {
  using Kind = LinkItem::Kind;
  switch (madeBy ? madeBy->action : Action::Other) {
  case Action::Compile:
    return Kind::Object;
  case Action::DeviceLink:
    return Kind::DeviceLinkObject;
  case Action::Archive:
    return Kind::Archive;
  case Action::SharedLibrary:
    return Kind::SharedLibrary;
  default:
    break;
  }
  if (input.kind == Input::Kind::LibraryName)
    return file.empty() ? Kind::LibraryName : file.extension() == ".a" ? Kind::Archive : Kind::SharedLibrary;
  if (input.kind == Input::Kind::SharedLibrary)
    return Kind::SharedLibrary;
  return input.kind == Input::Kind::Archive ? Kind::Archive : Kind::Object;
}

} // namespace

Path objectOf(const Step &step, const Input &source) {
  if (step.action != Action::Compile)
    return {};
  if (!step.output.empty() || source.file.empty() || step.option("output-file"))
    return step.output;
  return step.command.directory / fmt::format("{}.o", source.file.stem());
}

bool isPattern(const Input &input) { return input.file.name().find('*') != std::string_view::npos; }

bool Link::isFullyKnown() const {
  return !step->hasUnknownWords && std::ranges::all_of(items, [](const LinkItem &item) {
    return item.kind == LinkItem::Kind::LibraryName || (item.madeBy && (item.source || !item.madeBy->hasUnknownWords));
  });
}

LinkGraph::LinkGraph(const BuildFacts &build, const Files &files) : files_(files) {
  std::map<Path, std::set<Condition>> switches;
  for (const Step &step : build.steps) {
    recordOutputs(step);
    if (!step.command.condition.isDefault())
      switches[step.command.buildFile].insert(step.command.condition);
  }
  for (const Step &step : build.steps) {
    if (!joinsObjects(step))
      continue;
    const Condition &own = step.command.condition;
    links_.push_back(open(step, own));
    for (const Condition &condition : switches[step.command.buildFile]) {
      if (condition == own || !condition.implies(own))
        continue;
      const std::vector<Producer> inForce = producersOf(step.output, step, condition);
      const bool isReplaced = !inForce.empty() && inForce.front().step->command.condition != own;
      if (Link link = open(step, condition); !isReplaced && isChangedBy(link, 0))
        links_.push_back(std::move(link));
    }
  }
}

bool mayShareProgram(const Project &project, const Unit &one, const Unit &other) {
  if (one.file == other.file || one.steps.empty() || other.steps.empty())
    return true;
  bool isOneLinked = false, isOtherLinked = false;
  for (const Link &link : linkGraphOf(project).links()) {
    const auto holds = [&](const Unit &unit) {
      return link.step->action == Action::Executable && llvm::any_of(link.items, [&](const LinkItem &item) {
               return item.source && item.source->file == unit.file;
             });
    };
    if (holds(one) && holds(other))
      return true;
    isOneLinked |= holds(one);
    isOtherLinked |= holds(other);
  }
  return !isOneLinked || !isOtherLinked;
}

const LinkGraph &linkGraphOf(const Project &project) {
  if (!project.linkGraph)
    project.linkGraph = std::make_shared<const LinkGraph>(project.build, project.files);
  return *project.linkGraph;
}

void LinkGraph::recordOutputs(const Step &step) {
  if (step.action != Action::Compile) {
    if (!step.output.empty())
      producers_[step.output].push_back({&step});
    return;
  }
  for (const Input &input : step.inputs)
    if (const Path object = objectOf(step, input); input.kind == Input::Kind::Source && !object.empty())
      producers_[object].push_back({&step, &input});
}

// Several commands may write one file: under different switches, in different recipes, or one after the other in a
// script. All but archivers overwrite it, so only they come back as more than one.
std::vector<LinkGraph::Producer> LinkGraph::producersOf(Path file, const Step &user, const Condition &condition) const {
  const auto found = producers_.find(file);
  if (found == producers_.end())
    return {};
  const auto closeness = [&](const Producer &each) {
    const Command &command = each.step->command;
    return std::tuple(command.buildFile == user.command.buildFile, command.condition.settings.size(),
                      sharesRecipe(*each.step, user));
  };
  std::vector<Producer> best;
  for (const Producer &each : found->second) {
    if (!condition.implies(each.step->command.condition))
      continue;
    if (!best.empty() && closeness(each) > closeness(best.front()))
      best.clear();
    if (best.empty() || closeness(each) == closeness(best.front()))
      best.push_back(each);
  }
  if (best.size() < 2 || best.front().step->action == Action::Archive)
    return best;
  const auto latest = std::ranges::find_if(best.rbegin(), best.rend(), [&](auto &each) { return each.step < &user; });
  return {latest == best.rend() ? best.front() : *latest};
}

Path LinkGraph::findLibrary(const Step &step, const Input &input, const Condition &condition) const {
  const std::string &name = input.text.str();
  std::vector<std::string> fileNames = {"lib" + name + ".so", "lib" + name + ".a"};
  if (name.starts_with(':'))
    fileNames = {name.substr(1)};
  // nvlink reads only archives.
  else if (step.action == Action::DeviceLink || step.option("static"))
    fileNames.erase(fileNames.begin());
  for (const SearchFolder &search : step.libraryFolders) {
    if (search.folder.empty())
      continue;
    for (const std::string &fileName : fileNames)
      if (const Path file = search.folder / fileName;
          !producersOf(file, step, condition).empty() || files_.isFile(file))
        return file;
  }
  return {};
}

// A pattern such as *.o stands for what lies on the disk, and what the build has made by then.
std::vector<Path> LinkGraph::filesOf(const Step &step, const Input &input, const Condition &condition) const {
  if (input.kind == Input::Kind::LibraryName)
    return {findLibrary(step, input, condition)};
  const std::optional<llvm::GlobPattern> pattern =
      isPattern(input) ? llvm::expectedToOptional(llvm::GlobPattern::create(input.file.name())) : std::nullopt;
  if (!pattern)
    return {input.file};
  std::set<Path> files;
  for (const Path file : files_.list(input.file.parent()))
    if (pattern->match(file.name()) && !producers_.contains(file))
      files.insert(file);
  const auto isEarlier = [&](const Producer &each) {
    return each.step != &step && (each.step < &step || each.step->command.condition != step.command.condition);
  };
  for (const Path file : llvm::make_first_range(producers_))
    if (file.parent() == input.file.parent() && pattern->match(file.name()) &&
        llvm::any_of(producersOf(file, step, condition), isEarlier))
      files.insert(file);
  return files.empty() ? std::vector{input.file} : std::vector(files.begin(), files.end());
}

void LinkGraph::addInputs(Link &link, const Step &step, Path archive, int depth) const {
  for (const Input &input : step.inputs) {
    if (input.kind == Input::Kind::Source)
      link.items.push_back({LinkItem::Kind::Object, {}, &step, &input, &step, &input, archive});
    else
      for (const Path file : filesOf(step, input, link.condition))
        addFile(link, {.file = file, .namedBy = &step, .input = &input, .archive = archive}, depth);
  }
}

void LinkGraph::addFile(Link &link, LinkItem item, int depth) const {
  if (!item.file.empty() && std::ranges::find(link.items, item.file, &LinkItem::file) != link.items.end())
    return;
  const std::vector<Producer> producers =
      depth < kDeepestNesting ? producersOf(item.file, *item.namedBy, link.condition) : std::vector<Producer>();
  if (!producers.empty()) {
    item.madeBy = producers.front().step;
    item.source = producers.front().source;
  }
  item.kind = kindOf(item.file, *item.input, item.madeBy);
  link.items.push_back(item);
  // What is neither compiled nor linked is an archive or the result of `ld -r`: either way, a bundle of objects.
  const bool isBundle = item.kind == LinkItem::Kind::Archive || (item.kind == LinkItem::Kind::Object && !item.source);
  if (isBundle)
    for (const Producer &producer : producers)
      addInputs(link, *producer.step, item.file, depth + 1);
}

Link LinkGraph::open(const Step &step, const Condition &condition) const {
  Link link{&step, condition, {}};
  addInputs(link, step, {}, 0);
  return link;
}

bool LinkGraph::isChangedBy(const Link &link, int depth) const {
  return std::ranges::any_of(link.items, [&](const LinkItem &item) {
    if (!item.madeBy || item.madeBy == link.step)
      return false;
    const bool isClosed = item.kind == LinkItem::Kind::DeviceLinkObject || item.kind == LinkItem::Kind::SharedLibrary;
    return item.madeBy->command.condition == link.condition ||
           (isClosed && depth == 0 && isChangedBy(open(*item.madeBy, link.condition), depth + 1));
  });
}

} // namespace culift
