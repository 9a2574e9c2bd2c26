#include "code/prerequisites.h"
#include "knowledge/declaring_headers.h"
#include "knowledge/table.h"
#include "model/source_facts.h"
#include "program/unit_headers.h"
#include "rules/rule.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

namespace culift::rules {
namespace {

constexpr std::string_view kName = "undefined-version-macro";

bool isVersionMacro(std::string_view name) {
  const std::vector<Row> rows = findRows("watched", name);
  return !rows.empty() && rows.front()["rule"] == kName;
}

/// Whether the project asks anywhere in that file if the macro is defined, and so expects that it may not be.
bool isAskedAbout(const Unit &unit, const MacroTest &test) {
  return std::ranges::any_of(unit.macroTests, [&](const MacroTest &other) {
    return other.name == test.name && other.span.file == test.span.file && !other.usesValue;
  });
}

/// The toolkit's headers that may have been read before the test. Order is only known within the test's own file.
std::vector<std::string_view> headersBefore(const Unit &unit, const MacroTest &test, const UnitHeaders &all) {
  std::vector<std::string_view> headers = all.toolkit;
  for (const Include &include : unit.includes)
    if (include.span.file == test.span.file && include.span.offset > test.span.offset)
      if (const auto late = std::ranges::find(headers, include.name); late != headers.end())
        headers.erase(late);
  return headers;
}

/// A header tests the macro of Thrust or CUB to learn whether its user included that library.
bool asksForLibrary(const Unit &unit, const MacroTest &test) {
  return test.span.file != unit.file && (test.name == "THRUST_VERSION" || test.name == "CUB_VERSION");
}

Draft report(const Unit &unit, const MacroTest &test, std::string_view header) {
  Draft draft = {{.severity = Severity::Warning,
                  .span = test.span,
                  .subject = test.name,
                  .message = fmt::format(
                      "'{}' is not defined here, so this test takes every toolkit for version 0; include <{}> first",
                      test.name, header)}};
  const std::string assumption = "the branch for this toolkit, which was never compiled, is right";
  if (test.name == "CUDA_VERSION" && unit.isCuda && test.span.file.extension().starts_with(".cu")) {
    draft.finding.message += ", or test CUDART_VERSION";
    draft.finding.fix = {"test CUDART_VERSION", {{test.span, "CUDART_VERSION"}}, {assumption}};
  } else {
    draft.finding.fix = {fmt::format("include <{}>", header), {}, {assumption}};
    draft.includes.emplace_back(test.directive, header);
  }
  draft.finding.under(unit.condition);
  return draft;
}

std::vector<Finding> check(const Project &project) {
  const Version target = project.settings.to;
  std::set<Span> definedSomewhere;
  for (const Unit &unit : project.sources.units)
    for (const MacroTest &test : unit.macroTests)
      if (test.isDefined)
        definedSomewhere.insert(test.span);

  std::vector<Draft> drafts;
  for (const Unit &unit : project.sources.units)
    for (const MacroTest &test : unit.macroTests) {
      if (test.isDefined || !test.usesValue || !isVersionMacro(test.name))
        continue;
      // A header that is shared with code which does not use CUDA tests the macro in order to find that out.
      const UnitHeaders headers = headersOf(project, unit);
      const bool isExpected = headers.toolkit.empty() || asksForLibrary(unit, test) ||
                              (isAskedAbout(unit, test) && definedSomewhere.contains(test.span));
      if (isExpected || headers.hasUnknown || unit.defines(test.name) ||
          !isSurelyUndeclared(test.name, headersBefore(unit, test, headers), target))
        continue;
      drafts.push_back(report(unit, test, declaringHeader(test.name, target)));
    }
  return addPrerequisites(project, std::move(drafts));
}

} // namespace

Rule undefinedVersionMacro() { return {check}; }

} // namespace culift::rules
