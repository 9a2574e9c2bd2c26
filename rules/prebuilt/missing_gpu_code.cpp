#include "knowledge/releases.h"
#include "rules/prebuilt/binary_faults.h"
#include "rules/rule.h"
#include "text/name_list.h"

#include <algorithm>

#include <fmt/format.h>

namespace culift::rules {
namespace {

using Images = std::vector<DeviceImage>;

/// A linked file keeps libcudadevrt's code for every architecture, which runs none of the file's own kernels.
bool isDeviceRuntime(const DeviceCode &unit) {
  return unit.relocatable && std::ranges::binary_search(unit.defined, "__CNPRT_VERSION_NUMBER__");
}

/// The images that matter. A unit without kernels or variables is never loaded, whatever it was built for.
Images imagesInUse(const ObjectFacts &object) {
  std::set<DeviceImage> images;
  for (const DeviceCode &unit : object.code)
    if ((!unit.symbolsRead || !unit.kernels.empty() || !unit.defined.empty()) && !isDeviceRuntime(unit))
      images.insert(unit.images.begin(), unit.images.end());
  return {images.begin(), images.end()};
}

/// The driver falls back on the objects that a device link joined, so they are judged in its place.
bool isDeviceLinkOutput(const ObjectFacts &object) {
  return std::ranges::any_of(object.undefined,
                             [](const std::string &name) { return name.starts_with("__fatbinwrap_"); });
}

/// Libraries keep a member or a cubin for each architecture, named after it, and choose among them at run time.
bool isOneOfAFamily(const BinaryUse &use, const ObjectFacts &object, const Images &images) {
  const llvm::StringRef name = object.member.empty() ? use.file.name() : object.member;
  const int number = images.front().architecture;
  return (use.binary->objects.size() > 1 || use.role == BinaryUse::Role::Loaded) &&
         (name.contains(fmt::format("sm{}", number)) || name.contains(fmt::format("sm_{}", number)));
}

bool runsOn(const Images &images, int gpu) {
  return std::ranges::any_of(images, [&](const DeviceImage &image) { return image.runsOn(gpu); });
}

template <typename Numbers>
std::vector<std::string> gpusMissed(const Images &images, const Numbers &gpus, int above = 0) {
  std::vector<std::string> names;
  for (const int gpu : gpus)
    if (gpu > above && !runsOn(images, gpu))
      names.push_back(fmt::format("sm_{}", gpu));
  return names;
}

Fault cannotRun(Severity severity, const Images &images, std::string_view where) {
  std::vector<std::string> names;
  for (const DeviceImage &image : images)
    names.push_back(image.name());
  const bool hasPtx =
      std::ranges::any_of(images, [](const auto &each) { return each.kind != DeviceImage::Kind::Machine; });
  return {severity, names.back(),
          fmt::format("has code only for {}{}, so its kernels cannot run on {}", listOfNames(names, ""),
                      hasPtx ? "" : " and no PTX", where)};
}

/// The driver compiles PTX at load time, and the one that comes with the target does not know a newer PTX version.
std::optional<Fault> tooNewPtx(const ObjectFacts &object, const Images &images, const std::set<int> &gpus,
                               Version target) {
  const std::vector<Version> releases = object.releases();
  if (releases.empty() || releases.back() <= target || object.hasRelocatableCode())
    return std::nullopt;
  Images machineCode = images;
  std::erase_if(machineCode, [](const DeviceImage &image) { return image.kind != DeviceImage::Kind::Machine; });
  const std::vector<std::string> missed = gpusMissed(machineCode, gpus);
  if (!machineCode.empty() && missed.empty())
    return std::nullopt;
  return Fault{Severity::Warning, "PTX",
               fmt::format("has only PTX{}, which a driver older than that of CUDA {} refuses with "
                           "cudaErrorUnsupportedPtxVersion",
                           missed.empty() ? "" : " for " + listOfNames(missed, ""), releases.back().str())};
}

std::optional<Fault> examine(const Project &project, const BinaryUse &use, const ObjectFacts &object) {
  const Version target = project.settings.to;
  const Images images = imagesInUse(object);
  if (images.empty() || isDeviceLinkOutput(object) || isOneOfAFamily(use, object, images))
    return std::nullopt;
  if (const std::vector<std::string> missed = gpusMissed(images, project.settings.gpus); !missed.empty())
    return cannotRun(Severity::Error, images, listOfNames(missed, "") + ", which must keep working");

  const int lowest = std::ranges::min(images, {}, &DeviceImage::architecture).architecture;
  std::set<int> built = use.architectures;
  const std::vector<std::string> missed = gpusMissed(images, built);
  const std::vector<std::string> newer = gpusMissed(images, built, lowest);
  const bool missesAll = !built.empty() && missed.size() == built.size();
  // A program built for an older GPU than the object may still run, through its own PTX, on the object's.
  if (missesAll || !newer.empty())
    return cannotRun(missesAll && !newer.empty() ? Severity::Error : Severity::Warning, images,
                     listOfNames(missesAll ? missed : newer, "") + ", which the build targets");

  built.insert(project.settings.gpus.begin(), project.settings.gpus.end());
  const std::vector<int> supported = architecturesBuiltBy(target);
  const bool isOutdated = std::ranges::all_of(images, [&](const DeviceImage &image) {
    return image.kind == DeviceImage::Kind::Machine && image.architecture < supported.front();
  });
  if (built.empty() && isOutdated)
    return cannotRun(Severity::Error, images,
                     fmt::format("{} or newer, and CUDA {} starts at sm_{}", gpusMissed(images, supported).front(),
                                 target.str(), supported.front()));
  return tooNewPtx(object, images, built, target);
}

} // namespace

Rule missingGpuCode() {
  return {[](const Project &project) { return findFaults(project, examine); }};
}

} // namespace culift::rules
