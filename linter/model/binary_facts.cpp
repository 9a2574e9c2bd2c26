#include "model/binary_facts.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

namespace culift {

std::string DeviceImage::name() const {
  const std::string_view prefix = kind == Kind::Machine ? "sm" : kind == Kind::Ptx ? "compute" : "lto";
  return fmt::format("{}_{}{}", prefix, architecture, suffix);
}

bool DeviceImage::runsOn(int gpu) const {
  if (suffix == "a")
    return gpu == architecture;
  const bool staysInFamily = kind == Kind::Machine || suffix == "f";
  return gpu >= architecture && (!staysInFamily || gpu / 10 == architecture / 10);
}

std::vector<Version> ObjectFacts::releases() const {
  std::set<Version> all;
  for (const DeviceCode &unit : code)
    if (unit.release)
      all.insert(*unit.release);
  return {all.begin(), all.end()};
}

std::vector<DeviceImage> ObjectFacts::images() const {
  std::set<DeviceImage> all;
  for (const DeviceCode &unit : code)
    all.insert(unit.images.begin(), unit.images.end());
  return {all.begin(), all.end()};
}

bool ObjectFacts::hasRelocatableCode() const { return std::ranges::any_of(code, &DeviceCode::relocatable); }

} // namespace culift
