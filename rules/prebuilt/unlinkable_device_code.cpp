#include "knowledge/binary_interface.h"
#include "knowledge/releases.h"
#include "rules/prebuilt/binary_faults.h"
#include "rules/rule.h"

#include <algorithm>

#include <fmt/format.h>

namespace culift::rules {
namespace {

using Kind = DeviceImage::Kind;

struct DeviceLink {
  std::set<int> architectures;
  bool isGuessed = false; ///< The command does not say, so every architecture is tried.
  bool usesLto = false;
};

DeviceLink deviceLinkOf(const Step *step, const Settings &settings) {
  DeviceLink link;
  if (step) {
    link.architectures = architecturesAskedBy(*step, settings.to);
    link.usesLto = step->option("dlink-time-opt") || step->action == Action::Compile;
    if (step->codeRequests.empty() && !step->hasUnknownWords)
      link.architectures = {findRelease(settings.to)->defaultArchitecture};
  }
  if (link.architectures.empty())
    link.architectures = {settings.gpus.begin(), settings.gpus.end()};
  link.isGuessed = link.architectures.empty();
  if (link.isGuessed)
    for (const int number : architecturesBuiltBy(settings.to))
      link.architectures.insert(number);
  link.usesLto |= !step;
  return link;
}

/// The image that nvlink takes: LTO IR under -dlto, else the nearest machine code, else PTX. It looks at no other.
const DeviceImage *chosenImage(const DeviceCode &unit, int gpu, bool usesLto) {
  const auto preference = [&](const DeviceImage &image) {
    const int kind = image.kind == Kind::Lto ? (usesLto ? 3 : 0) : image.kind == Kind::Machine ? 2 : 1;
    return std::pair(kind, image.architecture);
  };
  const DeviceImage *best = nullptr;
  for (const DeviceImage &image : unit.images)
    if (image.runsOn(gpu) && (!best || preference(image) > preference(*best)))
      best = &image;
  return best;
}

std::optional<Fault> faultOf(const DeviceCode &unit, const DeviceImage &image, const DeviceLink &link, Version target) {
  const std::string code = image.kind == Kind::Lto   ? "LTO IR"
                           : image.kind == Kind::Ptx ? "relocatable PTX"
                                                     : fmt::format("relocatable {} code", image.name());
  if (unit.release && *unit.release > target)
    return Fault{
        Severity::Error, "newer than toolkit",
        fmt::format("holds {} that is newer than the device linker of CUDA {}, which refuses it", code, target.str())};
  if (const std::optional<LinkRefusal> refusal =
          unit.release ? refusalOfOlderCode(image, *unit.release, target) : std::nullopt)
    return Fault{link.isGuessed && image.kind == Kind::Machine ? Severity::Warning : Severity::Error, code,
                 fmt::format("holds {} that the device linker of CUDA {} and later refuses (\"{}\")", code,
                             refusal->since.str(), refusal->message),
                 refusal->since};
  if (image.kind == Kind::Lto && !link.usesLto)
    return Fault{.severity = link.isGuessed ? Severity::Warning : Severity::Error,
                 .subject = "-dlto",
                 .problem = "holds only LTO IR, which the device linker refuses unless the link has -dlto"};
  return std::nullopt;
}

std::optional<Fault> examine(const Project &project, const BinaryUse &use, const ObjectFacts &object) {
  const Step *step = use.deviceLink();
  const bool couldBeLinked = !use.link && (object.kind == BinaryKind::Object || object.kind == BinaryKind::LtoIr);
  if (!object.hasRelocatableCode() || (!step && !couldBeLinked))
    return std::nullopt;
  const DeviceLink link = deviceLinkOf(step, project.settings);
  for (const DeviceCode &unit : object.code)
    for (const int gpu : link.architectures)
      if (const DeviceImage *image = unit.relocatable ? chosenImage(unit, gpu, link.usesLto) : nullptr)
        if (std::optional<Fault> fault = faultOf(unit, *image, link, project.settings.to)) {
          fault->strikesUnusedMembers = true;
          return fault;
        }
  return std::nullopt;
}

} // namespace

Rule unlinkableDeviceCode() {
  return {[](const Project &project) { return findFaults(project, examine); }};
}

} // namespace culift::rules
