#include "knowledge/binary_interface.h"
#include "rules/analysis/binary_faults.h"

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
  return {{.name = "prebuilt-device-sync",
           .summary = "A prebuilt file waits for child kernels on the GPU, which sm_90 and newer cannot do.",
           .why = "Device code from CUDA 11, or built with `CUDA_FORCE_CDP1_IF_SUPPORTED`, may call "
                  "`cudaDeviceSynchronize`. Its PTX cannot be linked for sm_90 or newer. Linked for an older GPU it "
                  "builds, and on a newer one the launch fails with `cudaErrorUnsupportedDevSideSync`.\n\n"
                  "Rebuilding is not enough: the source needs the change that the `device-sync` rule describes.",
           .language = "sh",
           .before = "nvcc -arch=sm_90 -o app main.cpp vendor/libsum.a\n",
           .after = "culift fix --unsafe --to 13.0 vendor/sum.cu\n"
                    "nvcc -arch=sm_90 -rdc=true -lib -o vendor/libsum.a vendor/sum.cu\n"
                    "nvcc -arch=sm_90 -o app main.cpp vendor/libsum.a\n"},
          [](const Project &project) { return findFaults(project, examine); }};
}

} // namespace culift::rules
