#include "knowledge/binary_interface.h"
#include "rules/prebuilt/binary_faults.h"
#include "rules/rule.h"

#include <algorithm>

#include <fmt/format.h>

namespace culift::rules {
namespace {

constexpr int kFirstGpuWithoutWaits = 90;
constexpr Version kFirstReleaseWithoutWaits{12, 0};

bool waits(const DeviceCode &unit) {
  // Code for sm_90 cannot be compiled with a wait, so a unit that has some keeps the wait behind __CUDA_ARCH__.
  const bool hasNewerCode = std::ranges::any_of(
      unit.images, [](const DeviceImage &image) { return image.architecture >= kFirstGpuWithoutWaits; });
  return !hasNewerCode && std::ranges::any_of(unit.undefined, isDeviceWait);
}

std::optional<Fault> examine(const Project &project, const BinaryUse &use, const ObjectFacts &object) {
  if (std::ranges::none_of(object.code, waits))
    return std::nullopt;
  std::set<int> gpus = use.architectures;
  gpus.insert(project.settings.gpus.begin(), project.settings.gpus.end());
  const auto tooNew = gpus.lower_bound(kFirstGpuWithoutWaits);
  const bool isRefused = tooNew != gpus.end();
  if (!isRefused && project.settings.to < kFirstReleaseWithoutWaits)
    return std::nullopt;
  return Fault{.severity = isRefused ? Severity::Error : Severity::Warning,
               .subject = "cudaDeviceSynchronize",
               .problem = fmt::format("calls 'cudaDeviceSynchronize' from device code, which CUDA {} removed and which "
                                      "can be neither linked for nor run on {}",
                                      kFirstReleaseWithoutWaits.str(),
                                      isRefused ? fmt::format("sm_{}", *tooNew)
                                                : fmt::format("sm_{} or newer", kFirstGpuWithoutWaits)),
               .strikesUnusedMembers = isRefused && use.deviceLink(),
               .firstStep = "take the wait out of its source (see 'culift explain device-sync')"};
}

} // namespace

Rule prebuiltDeviceSync() {
  return {[](const Project &project) { return findFaults(project, examine); }};
}

} // namespace culift::rules
