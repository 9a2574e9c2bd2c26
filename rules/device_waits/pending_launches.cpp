#include "code/call_graph.h"
#include "knowledge/api.h"
#include "rules/device_waits/launch_counts.h"
#include "rules/rule.h"

namespace culift::rules {
namespace {

std::vector<Finding> check(const Project &project) {
  const Version since = *findApi("cudaDeviceSynchronize")->removed;
  std::vector<Finding> findings;
  if (project.settings.to < since || project.settings.from >= since)
    return findings;
  for (const Unit &unit : project.sources.units)
    for (const Function &kernel : unit.functions) {
      const Node *launch =
          kernel.space == Function::Space::Kernel
              ? findThroughCalls(unit, kernel.body, [](const Node &node) { return node.kind == Node::Kind::Launch; })
              : nullptr;
      // A kernel that waits is device-sync's to count.
      if (!launch || findThroughCalls(unit, kernel.body,
                                      [](const Node &node) { return isToolkitCall(node, "cudaDeviceSynchronize"); }))
        continue;
      const Count count = launchesOf(project.sources, unit, kernel, geometryOf(project.sources, unit, kernel)).total;
      const Count limit = count ? pendingLaunchLimit(project, unit) : std::nullopt;
      if (!limit || *count <= *limit)
        continue;
      Finding finding{.severity = Severity::Warning,
                      .span = launch->site,
                      .subject = kernel.name,
                      .message = fmt::format("'{}' can have {} launches pending, and since CUDA {} those past the "
                                             "limit of {} fail while the host sees success; "
                                             "raise cudaLimitDevRuntimePendingLaunchCount",
                                             kernel.name, *count, since.str(), *limit),
                      .since = since};
      if (const std::optional<std::vector<Edit>> edits = raisePendingLimit(project, unit, kernel, *count))
        finding.fix = Fix{"raise the limit before the launch", *edits, {std::string(kRoomForLaunches)}};
      else
        finding.decline("the limit would be very large, or a launch from the host is out of sight",
                        "call cudaDeviceSetLimit before it, or launch from fewer threads");
      findings.push_back(finding.under(unit.condition));
    }
  return findings;
}

} // namespace

Rule pendingLaunches() { return {check}; }

} // namespace culift::rules
