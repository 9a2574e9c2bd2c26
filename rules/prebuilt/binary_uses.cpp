#include "rules/prebuilt/binary_uses.h"

#include "knowledge/releases.h"
#include "model/source_facts.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

using Role = BinaryUse::Role;

const Step *makeRecipe(const Step *step) { return step && step->command.makeRule ? step : nullptr; }

/// What stands between a quote or a slash and the next quote, if it has a dot.
std::set<std::string_view> namesOfFilesIn(const Files &files, Path source) {
  std::set<std::string_view> names;
  for (const llvm::StringRef part : llvm::split(files.text(source), '"'))
    if (const llvm::StringRef name = part.substr(part.find_last_of("/\n") + 1); name.contains('.'))
      names.insert(name);
  return names;
}

bool isLoadedAtRunTime(const Project &project, Path file, const BinaryFile &binary) {
  if (binary.kind != BinaryKind::Cubin && binary.kind != BinaryKind::Fatbin && binary.kind != BinaryKind::Ptx)
    return false;
  std::set<Path> sources;
  for (const Unit &unit : project.sources.units)
    sources.insert(unit.file);
  for (const Step &step : project.build.steps)
    for (const Input &input : step.inputs)
      if (input.kind == Input::Kind::Source && !input.file.empty())
        sources.insert(input.file);
  return std::ranges::any_of(
      sources, [&](Path source) { return project.files.derived(source, namesOfFilesIn).contains(file.name()); });
}

void addWithScriptTargets(const BinaryFacts &facts, Path file, const BinaryUse &pattern, std::vector<BinaryUse> &uses) {
  std::vector<Path> reached{file};
  for (size_t next = 0; next < reached.size(); ++next) {
    const Path each = reached[next];
    if (const auto binary = facts.files.find(each); binary != facts.files.end()) {
      BinaryUse &use = uses.emplace_back(pattern);
      use.file = each;
      use.binary = binary->second.get();
    }
    if (const auto script = facts.scriptTargets.find(each); script != facts.scriptTargets.end())
      for (const Path target : script->second)
        if (!llvm::is_contained(reached, target))
          reached.push_back(target);
  }
}

std::set<int> architecturesOf(const Link &link, Version target) {
  std::set<int> numbers = architecturesAskedBy(*link.step, target);
  for (const LinkItem &item : link.items)
    if (item.madeBy)
      numbers.merge(architecturesAskedBy(*item.madeBy, target));
  return numbers;
}

void addLinkedUses(const Project &project, const Link &link, std::vector<BinaryUse> &uses) {
  BinaryUse pattern{.role = Role::Linked,
                    .link = &link,
                    .condition = link.condition,
                    .architectures = architecturesOf(link, project.settings.to)};
  for (const LinkItem &item : link.items) {
    pattern.input = item.input;
    pattern.madeBy = makeRecipe(item.madeBy);
    const bool isRemadeByScript =
        item.madeBy && !pattern.madeBy && item.madeBy->command.buildFile == link.step->command.buildFile;
    if (!isRemadeByScript)
      addWithScriptTargets(project.binaries, item.file, pattern, uses);
  }
}

void addKeptUses(const Project &project, std::set<const BinaryFile *> &seen, std::vector<BinaryUse> &uses) {
  const auto add = [&](Path file, const Step &step, const Input *input) {
    const auto found = project.binaries.files.find(file);
    if (found != project.binaries.files.end() && seen.insert(found->second.get()).second)
      uses.push_back({Role::Kept, file, found->second.get(), nullptr, input, input ? nullptr : &step,
                      step.command.condition, architecturesAskedBy(step, project.settings.to)});
  };
  for (const Step &step : project.build.steps) {
    if (!makeRecipe(&step))
      continue;
    add(step.output, step, nullptr);
    for (const Input &input : step.inputs)
      add(objectOf(step, input), step, nullptr);
  }
  // What goes into a library that the project ships without linking it.
  for (const Step &step : project.build.steps)
    for (const Input &input : step.inputs)
      add(input.file, step, &input);
}

} // namespace

const Step *BinaryUse::deviceLink() const {
  const Step *step = link ? link->step : madeBy;
  const bool isLinkedAlready = binary->kind == BinaryKind::SharedLibrary || binary->kind == BinaryKind::Executable;
  return step && step->driver == Driver::Nvcc && !step->option("no-device-link") && !isLinkedAlready ? step : nullptr;
}

std::vector<BinaryUse> findBinaryUses(const Project &project, const LinkGraph &graph) {
  std::vector<BinaryUse> uses;
  if (project.binaries.files.empty())
    return uses;
  for (const Link &link : graph.links())
    if (link.step->action != Action::Archive)
      addLinkedUses(project, link, uses);
  std::set<const BinaryFile *> seen;
  for (const BinaryUse &use : uses)
    seen.insert(use.binary);
  addKeptUses(project, seen, uses);

  const Role unnamed = project.build.steps.empty() ? Role::Unknown : Role::Stray;
  for (const auto &[file, binary] : project.binaries.files)
    if (seen.insert(binary.get()).second)
      uses.push_back({isLoadedAtRunTime(project, file, *binary) ? Role::Loaded : unnamed, file, binary.get()});
  return uses;
}

std::set<int> architecturesAskedBy(const Step &step, Version target) {
  const std::vector<int> available = architecturesBuiltBy(target);
  std::set<int> numbers;
  for (const CodeRequest &request : step.codeRequests) {
    if (request.keyword.starts_with("all"))
      numbers.insert(available.begin(), available.end());
    if (request.arch && request.code.empty())
      numbers.insert(request.arch->number);
    for (const ArchitectureName &name : request.code)
      numbers.insert(name.number);
  }
  std::erase_if(numbers, [&](int number) { return !llvm::is_contained(available, number); });
  return numbers;
}

bool isDefinedNearby(const Project &project, const BinaryUse &use, const std::string &symbol) {
  const auto isDefinedByItem = [&](const LinkItem &item) {
    const auto found = project.binaries.files.find(item.file);
    return found != project.binaries.files.end() && found->second->definedToolkitSymbols.contains(symbol);
  };
  const auto isDefinedByUnit = [&](const Unit &unit) {
    return std::ranges::any_of(unit.functions,
                               [&](const Function &each) { return each.name == symbol && !each.isInternal; });
  };
  return use.binary->definedToolkitSymbols.contains(symbol) ||
         (use.link && std::ranges::any_of(use.link->items, isDefinedByItem)) ||
         std::ranges::any_of(project.sources.units, isDefinedByUnit);
}

} // namespace culift
