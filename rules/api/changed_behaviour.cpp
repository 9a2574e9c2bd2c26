#include "knowledge/table.h"
#include "rules/api/api_uses.h"
#include "rules/rule.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const Unit &unit : project.sources.units)
    for (const Reference &reference : unit.references)
      for (const Row &row : findRows("behaviour-changes", reference.name)) {
        const Version since = *row.version("since");
        const bool isError = row["severity"] == "error";
        if (project.settings.to < since || (!isError && project.settings.from.value_or(since) >= since))
          continue;
        Finding finding{.severity = isError ? Severity::Error : Severity::Warning,
                        .span = reference.span,
                        .subject = reference.name,
                        .message = fmt::format("'{}' {} as of CUDA {}; {}", reference.name, row["change"], since.str(),
                                               row["advice"]),
                        .since = since};
        weighCertainty(reference, finding);
        findings.push_back(finding.under(unit.condition));
      }
  return findings;
}

} // namespace

Rule changedBehaviour() { return {check}; }

} // namespace culift::rules
