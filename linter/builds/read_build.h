#pragma once

#include "builds/reading.h"
#include "model/build_facts.h"
#include "model/files.h"
#include "model/settings.h"

namespace culift {

/// Evaluates every build file of the project, as the target toolkit would see it. Runs nothing.
BuildFacts readBuild(const Settings &settings, const Files &files, const Inventory &inventory,
                     const BuildFocus &focus = {});

} // namespace culift
