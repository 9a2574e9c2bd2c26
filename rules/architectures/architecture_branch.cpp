#include "rules/architectures/raise_hazards.h"
#include "rules/rule.h"

namespace culift::rules {
namespace {

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  for (const Unit &unit : project.sources.units)
    for (const ChangedBranch &branch : findChangedBranches(project.files, unit)) {
      Finding finding{.severity = Severity::Warning, .span = branch.group, .subject = "__CUDA_ARCH__"};
      finding.message = branch.partsFromHost
                            ? fmt::format("with sm_{} in place of sm_{}, device code takes another branch of this test "
                                          "of __CUDA_ARCH__ than the host, which uses what it defines",
                                          branch.architecture, unit.formerArchitecture)
                            : fmt::format("with sm_{} in place of sm_{}, no branch of this test of __CUDA_ARCH__ is "
                                          "taken, and its code is left out without an error",
                                          branch.architecture, unit.formerArchitecture);
      finding.decline("only the project's authors know which branch suits newer GPUs",
                      branch.partsFromHost ? "use one value on both sides, or have the host ask the device"
                                           : "widen the last test, or add an #else");
      findings.push_back(finding.under(unit.condition));
    }
  return findings;
}

} // namespace

Rule architectureBranch() { return {check}; }

} // namespace culift::rules
