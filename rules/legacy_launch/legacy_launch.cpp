#include "knowledge/api.h"
#include "rules/legacy_launch/launch_kernel.h"
#include "rules/rule.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

Finding findingFor(const Project &project, const Unit &unit, const LaunchSequence &sequence, Version removed) {
  const Reference &first = *sequence.calls.front();
  Finding finding = {.span = first.span,
                     .subject = first.name,
                     .message = fmt::format("'{}' belongs to the launch sequence that CUDA {} removed; launch with "
                                            "<<<>>> or 'cudaLaunchKernel'",
                                            first.name, removed.str()),
                     .since = removed};
  for (const Reference *call : llvm::drop_begin(sequence.calls))
    if (const RelatedPlace place = {call->span, fmt::format("'{}' is called here", call->name)};
        call->span != first.span && !llvm::is_contained(finding.related, place))
      finding.related.push_back(place);
  if (llvm::Expected<Fix> fix = toLaunchKernel(project.files, unit, sequence))
    finding.fix = std::move(*fix);
  else
    finding.manual = llvm::toString(fix.takeError()) + "\n" + launchKernelSketch(project.files, sequence);
  return finding.under(unit.condition);
}

std::vector<Finding> check(const Project &project) {
  const Api api = *findApi("cudaLaunch");
  if (!api.isRemovedIn(project.settings.to))
    return {};
  std::vector<Finding> findings;
  for (const Unit &unit : project.sources.units)
    for (const LaunchSequence &sequence : launchSequences(unit))
      findings.push_back(findingFor(project, unit, sequence, *api.removed));
  return findings;
}

} // namespace

Rule legacyLaunch() { return {check}; }

} // namespace culift::rules
