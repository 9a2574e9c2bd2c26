#pragma once

#include "model/build_facts.h"
#include "model/settings.h"

namespace culift {

/// The oldest toolkit before the target that an image, a job or a compiler's path names. The oldest, since a safe fix
/// must build with all of them.
std::optional<Pin> releaseInUse(const Settings &settings, const BuildFacts &build);

} // namespace culift
