#pragma once

#include "model/settings.h"
#include "model/version.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace culift {

struct Release {
  Version version;
  bool isTarget = false; ///< Whether the tables know enough for it to be `--to`.
  int defaultArchitecture = 0;
  std::string_view driver;           ///< The Linux driver that it shipped with, if that is known.
  std::string_view compatibleDriver; ///< The oldest that runs its machine code; empty before 11.0.
  std::string_view oldestGcc, newestGcc, oldestClang, newestClang;
  std::vector<std::string_view> dialects;
  int ccclVersion = 0; ///< As THRUST_VERSION and CUB_VERSION spell it.
};

/// Oldest first.
const std::vector<Release> &releases();
const Release *findRelease(Version version);
/// A release that is later than any known is taken for the newest.
Version asKnownRelease(Version version);

struct Architecture {
  int number = 0;
  std::string_view suffix;
  Version first;
  std::optional<Version> deprecated;
  std::optional<Version> removed;
  bool isTegra = false;
  std::string_view family; ///< "Maxwell".
  int renamed = 0;         ///< The number that the same GPU has once this one is removed.
  bool hasDeviceRuntime = true;

  std::string name() const; ///< "sm_90a".
  bool isBuiltBy(Version toolkit) const { return first <= toolkit && !(removed && *removed <= toolkit); }
};

/// Lowest first.
const std::vector<Architecture> &architectures();
const Architecture *findArchitecture(int number, std::string_view suffix = "");
/// The numbers that `nvcc --list-gpu-code` prints for that toolkit.
std::vector<int> architecturesBuiltBy(Version toolkit);

/// Volta, which schedules the lanes of a warp apart.
constexpr int kFirstWithoutLockstep = 70;

/// The known release nearest to --from, or else the last one of the major version before the target.
Version releaseBeingLeft(const Settings &settings);

} // namespace culift
