#include "builds/edit/build_editor.h"
#include "builds/edit/command_edits.h"
#include "builds/edit/link_edits.h"
#include "knowledge/build_changes.h"
#include "program/device_links.h"
#include "program/device_symbols.h"
#include "rules/rule.h"
#include "text/file_index.h"
#include "text/matches.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

bool isLinkedAsC(const Link &link) {
  const auto isCxxRuntime = [](const TracedText &word) { return matches(R"((^-l:?|lib)(std|sup)?c\+\+)", word.str()); };
  const bool isC = link.step->driver == Driver::HostC || link.step->driver == Driver::Linker;
  // CMake picks the linker and the runtimes from the languages of all that it links.
  return link.isFinal() && isC && !link.step->command.cmakeTarget && !link.step->hasUnknownWords &&
         llvm::none_of(link.step->command.words, isCxxRuntime) &&
         llvm::none_of(link.step->inputs, [](const Input &input) { return input.text.str() == "stdc++"; });
}

/// A launch, or the definition of a kernel that is no template, outside any #if. Such a kernel gets a
/// stub even if it is static or unused, which is why the exported definitions of a unit do not tell all.
std::optional<Span> findKernelIn(const Files &files, Path file) {
  std::optional<Span> kernel;
  bool isTemplate = false;
  for (const Token &token : tokensOutsideConditions(files, file)) {
    if (token.text == "<<<")
      return token.span;
    if (token.text == "{" && kernel && !isTemplate)
      return kernel;
    const bool endsDeclaration = token.text == ";" || token.text == "{";
    if (token.text == "__global__" || endsDeclaration)
      kernel = endsDeclaration ? std::nullopt : std::optional(token.span);
    isTemplate = token.text == "template" || (isTemplate && !endsDeclaration);
  }
  return std::nullopt;
}

std::optional<Span> findKernelOfUnit(const Files &files, const Unit &unit) {
  if (unit.condition.speculative)
    return std::nullopt;
  for (const DeviceSymbol &symbol : unit.deviceDefinitions)
    if (symbol.kind == DeviceSymbol::Kind::Kernel)
      return symbol.span;

  for (const Include &include : unit.includes)
    if (const auto kernel = include.resolved.empty() ? std::nullopt : findKernelIn(files, include.resolved))
      return kernel;
  return std::nullopt;
}

std::optional<Span> findKernel(const Project &project, const Link &link) {
  const StepUnits units(project);
  const auto isUnguarded = [](const TracedText &word) {
    return word.str().find("-fno-threadsafe-statics") != std::string::npos;
  };
  for (const LinkItem &item : link.items) {
    if (!item.isCuda() || isUnusedMember(link, item) || llvm::any_of(item.madeBy->command.words, isUnguarded))
      continue;
    if (const std::optional<Span> kernel = findKernelIn(project.files, item.source->file))
      return kernel;
    for (const CompiledUnit &each : unitsOf(units, *item.madeBy, item.source->file))
      if (const std::optional<Span> kernel = findKernelOfUnit(project.files, *each.unit))
        return kernel;
  }
  return std::nullopt;
}

/// A shared library may leave symbols undefined, which shows once a C program links it.
bool isNeededByCProgram(const LinkGraph &graph, const Link &library) {
  return llvm::any_of(graph.links(), [&](const Link &program) {
    return program.step->action == Action::Executable && isLinkedAsC(program) &&
           llvm::any_of(program.items, [&](const LinkItem &item) { return item.madeBy == library.step; });
  });
}

std::vector<Finding> check(const Project &project) {
  const Version since = releaseThatBrought("stubs-need-cxx-runtime");
  if (project.settings.to < since)
    return {};
  std::vector<Finding> findings;
  const LinkGraph &graph = linkGraphOf(project);
  for (const Link &link : graph.links()) {
    const std::optional<Span> kernel = isLinkedAsC(link) ? findKernel(project, link) : std::nullopt;
    if (!kernel)
      continue;
    const bool fails = link.step->action == Action::Executable || isNeededByCProgram(graph, link);
    Finding finding{.severity = fails ? Severity::Error : Severity::Warning,
                    .span = placeOf(*link.step, {}),
                    .subject = "stdc++",
                    .message =
                        fmt::format("since CUDA {} a kernel's launch stub calls __cxa_guard_acquire, but '{}' is "
                                    "linked as C; add -lstdc++",
                                    since.str(), nameOf(link)),
                    .since = since,
                    .related = {{*kernel, "this kernel gets such a stub"}}};
    if (const std::optional<Edit> edit = editorOf(*link.step).addLibrary(project.files, *link.step, "stdc++"))
      finding.fix = Fix{"link the C++ runtime", {*edit}};
    findings.push_back(std::move(finding.under(link.condition)));
  }
  return findings;
}

} // namespace

Rule missingCxxRuntime() { return {check}; }

} // namespace culift::rules
