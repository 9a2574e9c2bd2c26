#include "knowledge/api.h"
#include "model/source_facts.h"
#include "program/unit_headers.h"
#include "rules/rule.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

constexpr std::string_view kMacro = "__CUDACC_VER__";
/// The build number is left out: it has since passed 99, and would spill into the minor version.
constexpr std::string_view kSameScale = "(__CUDACC_VER_MAJOR__ * 10000 + __CUDACC_VER_MINOR__ * 100)";

Finding report(const Project &project, const Unit &unit, Span use) {
  const Api api = *findApi(kMacro);
  Finding finding = {.span = use,
                     .subject = std::string(kMacro),
                     .message = fmt::format("'{}' has been a string, not a number, since CUDA {}; {}", kMacro,
                                            api.removed->str(), successorOf(api).advice),
                     .since = api.removed};
  if (project.files.text(use) == kMacro)
    finding.fix = {"compute it from the major and minor versions, on the same scale", {{use, std::string(kSameScale)}}};
  return finding.under(unit.condition);
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const Unit &unit : project.sources.units) {
    std::vector<Span> uses;
    for (const MacroTest &test : unit.macroTests)
      if (test.name == kMacro && test.usesValue)
        uses.push_back(test.span);
    for (const Reference &reference : unit.references)
      if (reference.name == kMacro)
        uses.push_back(reference.span);
    // Only nvcc's CUDA passes define it. Elsewhere it is 0, as it always was.
    if (uses.empty() || !unit.isCuda || unit.defines(kMacro))
      continue;
    for (const Span use : uses)
      findings.push_back(report(project, unit, use));
  }
  return findings;
}

} // namespace

Rule compilerVersionMacro() { return {check}; }

} // namespace culift::rules
