#include "model/build_facts.h"
#include "rules/pins/old_strings.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings = findOldStrings(project, "missing-package");
  for (const Pin &pin : project.build.pins) {
    if (!pin.isMissing || pin.successor.empty())
      continue;
    Finding &finding =
        findings.emplace_back(Finding{.span = pin.span,
                                      .subject = pin.text,
                                      .message = fmt::format("there is no package '{}' for CUDA {}; use '{}'", pin.text,
                                                             pin.releaseName(), pin.successor)});
    if (pin.certainName)
      finding.fix = Fix{fmt::format("name '{}'", pin.successor),
                        {{pin.certainName, pin.successor}},
                        {"no index of your own has the package under this name"}};
  }
  return findings;
}

} // namespace

Rule missingPackage() { return {check}; }

} // namespace culift::rules
