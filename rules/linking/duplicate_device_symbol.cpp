#include "program/device_links.h"
#include "program/device_symbols.h"
#include "rules/linking/declaration_edits.h"
#include "rules/rule.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

Finding report(const Project &project, const Link &link, const Definition &first, const Definition &second) {
  const DeviceSymbol &symbol = *second.symbol;
  const bool isInHeader = first.symbol->span == symbol.span;
  const bool isFunction = symbol.kind == DeviceSymbol::Kind::Function;
  const std::string_view advice = !isInHeader  ? "rename one, or make it static"
                                  : isFunction ? "make it inline"
                                               : "define it in one unit, and only declare it here";
  Finding finding{.span = symbol.span,
                  .subject = symbol.name,
                  .message =
                      fmt::format("'{}' is defined in both {} and {}, so the link of '{}' fails; {}", symbol.name,
                                  first.in.unit->file.shown(), second.in.unit->file.shown(), nameOf(link), advice)};
  if (!isInHeader)
    finding.related.push_back({first.symbol->span, "the other definition"});
  finding.related.push_back({link.step->command.origin, "linked here"});
  // A file that is both included and compiled is a mistake in the build, which inline would only hide.
  const bool isOnlyIncluded = symbol.span.file != first.in.unit->file && symbol.span.file != second.in.unit->file;
  if (const auto qualifier =
          isInHeader && isFunction && isOnlyIncluded ? findSpaceQualifier(project.files, symbol.span) : std::nullopt)
    finding.fix = Fix{fmt::format("make '{}' inline", symbol.name), {{qualifier->atStart(), "inline "}}};
  return finding.under(link.condition);
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  const LinkGraph &graph = linkGraphOf(project);
  const StepUnits units(project);
  const auto allowsDuplicates = [](const TracedText &word) {
    return word.str().find("muldefs") != std::string::npos ||
           word.str().find("allow-multiple-definition") != std::string::npos;
  };
  for (const Link &link : graph.links())
    if (link.isFinal() && llvm::none_of(link.step->command.words, allowsDuplicates))
      for (const auto &[first, second] : findClashes(units, link, hasRdc))
        findings.push_back(report(project, link, first, second));
  return findings;
}

} // namespace

Rule duplicateDeviceSymbol() { return {check}; }

} // namespace culift::rules
