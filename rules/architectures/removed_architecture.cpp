#include "knowledge/releases.h"
#include "model/cmake_facts.h"
#include "rules/architectures/findings.h"
#include "rules/rule.h"

#include <fmt/format.h>

namespace culift::rules {
namespace {

/// Without a GPU, FindCUDA falls back on the list that it calls Common.
void checkGpuDetection(const Project &project, std::vector<Finding> &findings) {
  constexpr int kOldestCommon = 53;
  const Architecture &oldest = *findArchitecture(kOldestCommon);
  if (oldest.isBuiltBy(project.settings.to))
    return;
  for (const auto &facts : project.build.cmake)
    for (const CMakeFacts::Refusal &detection : facts->gpuDetections)
      findings.push_back(Finding{
          .severity = Severity::Warning,
          .span = detection.span,
          .subject = "Auto",
          .message =
              fmt::format("on a machine without a GPU, Auto asks for {}, which CUDA {} removed; name the architectures",
                          oldest.name(), oldest.removed->str()),
          .since = oldest.removed}
                             .under(detection.condition));
}

std::vector<Finding> check(const Project &project) {
  const Version target = project.settings.to;
  std::vector<Finding> findings = findArchitectures(
      project, Standing::Removed, [&](Finding &finding, const ArchitectureName &name, const std::string &names) {
        const Architecture &architecture = *findArchitecture(name.number, name.suffix);
        finding.since = architecture.removed;
        finding.message = fmt::format(
            "CUDA {} removed {} ({}); {}", architecture.removed->str(), names, architecture.family,
            architecture.renamed ? fmt::format("that GPU is now sm_{}{}", architecture.renamed, name.suffix)
                                 : fmt::format("build for sm_{} or newer", architecturesBuiltBy(target).front()));
      });
  checkGpuDetection(project, findings);
  return findings;
}

} // namespace

Rule removedArchitecture() { return {check}; }

} // namespace culift::rules
