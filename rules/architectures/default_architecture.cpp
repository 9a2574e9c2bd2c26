#include "knowledge/releases.h"
#include "program/gpu_code.h"
#include "rules/rule.h"

#include <map>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

Finding report(const Settings &settings, const Step &step, int before, int after) {
  const Release &first =
      *llvm::find_if(releases(), [&](const Release &each) { return each.defaultArchitecture == after; });
  Finding finding{.severity = Severity::Note,
                  .span = step.command.origin,
                  .subject = "default architecture",
                  .message =
                      fmt::format("no architecture is named, and CUDA {} moved nvcc's default from sm_{} to sm_{}; "
                                  "name the GPUs that the program is for",
                                  first.version.str(), before, after),
                  .since = first.version};
  for (const Architecture &each : architectures())
    if (each.number >= before && each.number < after && !each.isTegra)
      finding.lostGpus.push_back(each.name());
  if (llvm::any_of(settings.gpus, [&](int gpu) { return gpu >= before && gpu < after; }))
    finding.severity = Severity::Warning;
  return finding.under(step.command.condition);
}

std::vector<Finding> check(const Project &project) {
  const Release *old = findRelease(releaseBeingLeft(project.settings));
  const int after = findRelease(project.settings.to)->defaultArchitecture;
  if (!old || old->defaultArchitecture >= after)
    return {};
  std::map<Path, Finding> builds;
  for (const Step &step : project.build.steps) {
    if (!compilesDeviceCode(step) || step.hasUnknownWords || !step.codeRequests.empty() || !step.command.origin)
      continue;
    const auto found = builds.find(step.command.buildFile);
    const RelatedPlace place{step.command.origin, "none is named here either"};
    if (found == builds.end())
      builds.emplace(step.command.buildFile, report(project.settings, step, old->defaultArchitecture, after));
    else if (Finding &finding = found->second;
             finding.span != place.span && !llvm::is_contained(finding.related, place))
      finding.related.push_back(place);
  }
  const auto findings = llvm::make_second_range(builds);
  return {findings.begin(), findings.end()};
}

} // namespace

Rule defaultArchitecture() { return {check}; }

} // namespace culift::rules
