#include "builds/edit/command_edits.h"
#include "builds/edit/statement_edits.h"
#include "knowledge/toolkit_paths.h"
#include "model/binary_facts.h"
#include "model/source_facts.h"
#include "rules/rule.h"
#include "text/matches.h"

#include <set>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

struct Pin {
  const Step *step = nullptr;
  TracedText path;
  NamedToolkit toolkit;
  bool breaksBuild = false;
  bool isOnPath = false;

  TracedText digits() const { return path.substr(toolkit.start, toolkit.length); }
  TracedText root() const { return path.substr(0, toolkit.start + toolkit.length); }
};

/// A host link finds the runtime only in the folders that it is given.
bool needsThisFolder(const Step &step, const SearchFolder &folder) {
  const auto isRuntime = [](const Input &input) { return input.text.str().starts_with("cudart"); };
  const auto isAnotherToolkit = [&](const SearchFolder &other) {
    return toolkitNamedIn(other.text.str()).value_or(NamedToolkit()).release !=
               toolkitNamedIn(folder.text.str())->release &&
           (!other.text.isKnown() || llvm::StringRef(other.text.str()).contains_insensitive("cuda"));
  };
  return step.driver != Driver::Nvcc && llvm::any_of(step.inputs, isRuntime) &&
         llvm::none_of(step.libraryFolders, isAnotherToolkit);
}

/// Where the folder really exists, its files win over those of nvcc's own toolkit.
bool holdsOtherMajorHere(const Project &project, const TracedText &path) {
  return llvm::any_of(project.binaries.toolkitUses, [&](const ToolkitUse &use) {
    return use.text.str() == path.str() && use.parts.front().release.major != project.settings.to.major;
  });
}

/// The first toolkit on the PATH that a build file gives the step.
std::optional<Pin> pinOnPath(const Step &step) {
  for (const TracedText &word : std::span(step.command.words).first(step.programWord)) {
    llvm::StringRef folders = word.str();
    if (!folders.consume_front("PATH="))
      continue;
    for (const llvm::StringRef folder : llvm::split(folders, ':'))
      if (const std::optional<NamedToolkit> toolkit = toolkitNamedIn(folder))
        return Pin{.step = &step,
                   .path = word.substr(folder.data() - word.str().data(), folder.size()),
                   .toolkit = *toolkit,
                   .isOnPath = true};
  }
  return std::nullopt;
}

std::vector<Pin> pinsOf(const Project &project, const Step &step) {
  std::vector<Pin> pins;
  const auto consider = [&](const TracedText &path, llvm::function_ref<bool()> breaksBuild) {
    const std::optional<NamedToolkit> toolkit = toolkitNamedIn(path.str());
    if (!toolkit || !toolkit->isOlderThan(project.settings.to))
      return;
    const Pin pin{&step, path, *toolkit, breaksBuild() || holdsOtherMajorHere(project, path)};
    const Path root = step.command.directory / pin.root().str();
    const bool isProjectFolder = root.isWithin(project.settings.root) && project.files.isFolder(root);
    // A path from the environment is the machine's setting, and not the project's.
    if (pin.digits().origin() && !isProjectFolder)
      pins.push_back(pin);
  };
  if (const std::optional<Pin> pin = pinOnPath(step);
      pin && pin->toolkit.isOlderThan(project.settings.to) && pin->digits().origin())
    pins.push_back(*pin);
  if (step.driver == Driver::Nvcc)
    consider(step.command.words[step.programWord], [] { return true; });
  for (const SearchFolder &folder : step.includeFolders)
    consider(folder.text, [] { return false; });
  for (const SearchFolder &folder : step.libraryFolders)
    consider(folder.text, [&] { return needsThisFolder(step, folder); });
  for (const Input &input : step.inputs)
    if (input.kind == Input::Kind::Archive || input.kind == Input::Kind::SharedLibrary)
      consider(input.text, [] { return true; });
  return pins;
}

/// Leaves the choice of toolkit to PATH, so that the next upgrade needs no edit.
std::optional<Edit> followPath(const Files &files, const Pin &pin) {
  const Span root = pin.root().verbatimOrigin();
  const std::optional<BuildText> text = BuildText::at(files, *pin.step, root);
  return text ? text->syntax().leaveToolkitToPath(*text, root) : std::nullopt;
}

/// With as many parts as the path gives the old release.
std::string digitsOf(Version target, const NamedToolkit &old) {
  return old.hasMinor ? target.str() : std::to_string(target.major);
}

Fix nameTarget(Version target, const Edit &digits) {
  return {"name CUDA " + target.str(), {digits}, {"it is installed in the same way"}};
}

std::optional<Fix> unpin(const Project &project, const Pin &pin) {
  const Version target = project.settings.to;
  if (const std::optional<Edit> edit = pin.isOnPath ? std::nullopt : followPath(project.files, pin))
    return Fix{"use the toolkit of the nvcc on PATH", {*edit}, {"it is CUDA " + target.str()}};
  if (const std::optional<Edit> edit =
          replaceValue(project.files, *pin.step, pin.digits(), digitsOf(target, pin.toolkit)))
    return nameTarget(target, *edit);
  return std::nullopt;
}

Finding report(const Project &project, const Pin &pin) {
  const std::string release = pin.digits().str();
  Finding finding{.severity = pin.breaksBuild ? Severity::Error : Severity::Warning,
                  .span = pin.digits().origin(),
                  .subject = "CUDA " + release,
                  .fix = unpin(project, pin)};
  const std::string_view problem =
      pin.breaksBuild ? "the build is tied to CUDA {}, so it fails or goes on using that toolkit"
      : pin.isOnPath  ? "this puts CUDA {} on PATH, and wherever it is installed the build may go on using its nvcc"
                      : "this folder belongs to CUDA {}, and wherever it exists its files are mixed into the build";
  finding.message = fmt::format(fmt::runtime(problem), release) + "; point it at CUDA " + project.settings.to.str();
  return finding.under(pin.step->command.condition);
}

/// The .props and .targets imports of a Visual Studio project are one cause, and change together.
void addOtherImports(Finding &finding, const Files &files) {
  const std::string_view text = files.text(finding.span.file);
  const std::string import = finding.subject + ".";
  for (size_t at = text.find(import); at != std::string_view::npos; at = text.find(import, at + 1)) {
    const size_t end = at + finding.subject.size();
    const Span digits = Span::between(finding.span.file, end - finding.span.length, end);
    if (digits == finding.span || !matches(R"(^\.(props|targets))", text.substr(end, 16)))
      continue;
    finding.related.push_back({digits, finding.subject + " is imported here too"});
    if (finding.fix)
      finding.fix->edits.push_back({digits, finding.fix->edits.front().text});
  }
}

/// Only nvcc finds the toolkit's headers by itself.
bool reachesHostCompiler(const Project &project, const Include &include) {
  return llvm::any_of(project.sources.units, [&](const Unit &unit) {
    return !unit.isCuda && llvm::any_of(unit.includes, [&](const Include &each) { return each.span == include.span; });
  });
}

/// A source that includes a header by its full path in an old toolkit.
std::optional<Finding> checkInclude(const Project &project, const Include &include) {
  const std::optional<NamedToolkit> toolkit =
      include.name.starts_with('/') ? toolkitNamedIn(include.name) : std::nullopt;
  if (!toolkit || !toolkit->isOlderThan(project.settings.to) || Path(include.name).isWithin(project.settings.root))
    return std::nullopt;
  const std::string release = include.name.substr(toolkit->start, toolkit->length);
  const std::string target = project.settings.to.str();
  Finding finding{.span = include.span,
                  .subject = "CUDA " + release,
                  .message = fmt::format("this header is taken from CUDA {}, so the build fails or mixes that toolkit "
                                         "in; take it from CUDA {}",
                                         release, target)};
  const llvm::StringRef header = llvm::StringRef(include.name).rsplit("/include/").second;
  const auto part = [&](size_t begin, size_t end) { return Span::between(include.span.file, begin, end); };
  if (project.files.text(include.span) != include.name)
    return finding;
  if (const size_t digits = include.span.offset + toolkit->start;
      header.empty() || reachesHostCompiler(project, include))
    finding.fix = nameTarget(project.settings.to,
                             {part(digits, digits + toolkit->length), digitsOf(project.settings.to, *toolkit)});
  else
    finding.fix = Fix{fmt::format("include <{}>", header.str()),
                      {{part(include.span.offset - 1, include.span.end() + 1), fmt::format("<{}>", header.str())}},
                      {"nvcc is that of CUDA " + target}};
  return finding;
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  std::set<std::tuple<Span, bool, Condition>> seen;
  for (const Step &step : project.build.steps) {
    for (const Pin &pin : pinsOf(project, step)) {
      if (!seen.emplace(pin.digits().origin(), pin.breaksBuild, step.command.condition).second)
        continue;
      findings.push_back(report(project, pin));

      addOtherImports(findings.back(), project.files);
    }
  }
  for (const Unit &unit : project.sources.units)
    for (const Include &include : unit.includes)
      if (std::optional<Finding> finding = checkInclude(project, include))
        findings.push_back(std::move(finding->under(unit.condition)));
  return findings;
}

} // namespace

Rule oldToolkitPath() { return {check}; }

} // namespace culift::rules
