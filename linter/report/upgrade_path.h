#pragma once

#include "model/finding.h"
#include "model/settings.h"

#include <span>

namespace culift {

/// Releases on the way to the target that break the same things: the first brings them, and the rest add nothing.
struct Stop {
  Version release;
  Version through;
  size_t errors = 0;
  size_t warnings = 0;
};

/// The release on the way at which `finding` first holds with its severity. None for a note, or for a problem
/// that no release brought.
std::optional<Version> stopOf(const Settings &settings, const Finding &finding);

/// Oldest first, from `--from` or else from the release before the first that matters.
std::vector<Stop> upgradePath(const Settings &settings, std::span<const Finding> findings);

struct LostGpu {
  std::string name;
  std::string_view family;
  std::optional<Version> removed;
  bool isWanted = false; ///< Named in `--gpus`.
};

/// Oldest first.
std::vector<LostGpu> lostGpus(const Settings &settings, std::span<const Finding> findings);

} // namespace culift
