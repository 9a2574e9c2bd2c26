#pragma once

#include "model/binary_facts.h"
#include "model/files.h"
#include "model/settings.h"

namespace culift {

/// The build folders in the project, and the one given with -p, that remember a CUDA toolkit.
std::vector<CMakeCache> readCMakeCaches(const Settings &settings, const Files &files, const Inventory &inventory);

} // namespace culift
