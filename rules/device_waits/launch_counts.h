#pragma once

#include "code/syntax_queries.h"

#include "model/finding.h"
#include "program/project.h"
#include <optional>

namespace culift {

/// At most this many. Empty if the sources do not say.
using Count = std::optional<int64_t>;

/// How a kernel is launched, at the largest.
struct Geometry {
  Count grids = 1; ///< More than one where many threads of a parent launch it. Recursion is not counted.
  Count blocks = 1;
  Count threads = 1;
  bool isLinear = true; ///< Only x is used.
  std::array<Count, 3> gridSides = {1, 1, 1}, blockSides = {1, 1, 1};

  bool isOneThread() const { return blocks == 1 && threads == 1; }
};

Geometry geometryOf(const SourceFacts &sources, const Unit &unit, const Function &kernel);

/// The threads that can reach a place in a kernel, after tests such as `if (threadIdx.x == 0)`.
struct Reach {
  Count total;
  bool isOnePerBlock = false;
};

Reach reachOf(const Function &kernel, const Geometry &geometry, const NodePath &path);

/// The launches that the kernel's threads make, in its own text or in the functions that it calls. One in a loop counts
/// as often as the loop can run, which may be unknown.
Reach launchesOf(const SourceFacts &sources, const Unit &unit, const Function &kernel, const Geometry &geometry);

/// How many launches may be pending on the device: the default, or the most that the unit's program asks for.
Count pendingLaunchLimit(const Project &project, const Unit &unit);

/// Sets the limit to `count` before the host's launches that lead to the kernel. Nothing if one is out of sight.
std::optional<std::vector<Edit>> raisePendingLimit(const Project &project, const Unit &unit, const Function &kernel,
                                                   int64_t count);
constexpr std::string_view kRoomForLaunches = "the device has the memory for that many pending launches";

} // namespace culift
