#include "knowledge/api.h"
#include "rules/rewrite/launch_kernel.h"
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

Rule legacyLaunch() {
  return {{.name = "legacy-launch",
           .summary = "A launch through cudaConfigureCall, cudaSetupArgument and cudaLaunch, which CUDA 10.1 removed.",
           .why = "The runtime neither declares nor exports these three calls any more. In C they only draw a warning, "
                  "and a shared library links with the symbols undefined.\n\n"
                  "The fix makes one call of `cudaLaunchKernel`, with the arguments in the order of their offsets, "
                  "which need not be the order of the calls. It declines, with a sketch, where the sequence is spread "
                  "over functions, branches or a loop.",
           .language = "cuda",
           .before = "cudaConfigureCall(grid, block);\n"
                     "cudaSetupArgument(&count, sizeof count, 8);\n"
                     "cudaSetupArgument(&data, sizeof data, 0);\n"
                     "cudaLaunch((const void *)scale);\n",
           .after = "void *args[] = {&data, &count};\n"
                    "cudaLaunchKernel((const void *)scale, grid, block, args, 0, 0);\n"},
          check};
}

} // namespace culift::rules
