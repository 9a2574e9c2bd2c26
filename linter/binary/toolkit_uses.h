#pragma once

#include "model/binary_facts.h"
#include "model/build_facts.h"
#include "model/settings.h"

namespace culift {

/// Dates the nvcc, the runtime headers and the runtime library that each command names. Paths that an upgrade will
/// move are left out until the command's own nvcc is the target's, so that a machine not yet upgraded adds nothing.
std::vector<ToolkitUse> readToolkitUses(const Settings &settings, const BuildFacts &build);

} // namespace culift
