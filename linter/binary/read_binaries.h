#pragma once

#include "model/binary_facts.h"
#include "model/build_facts.h"
#include "model/files.h"
#include "model/settings.h"

namespace culift {

/// Reads the prebuilt files in the project and those that its build names.
BinaryFacts readBinaries(const Settings &settings, const Files &files, const Inventory &inventory,
                         const BuildFacts &build);

} // namespace culift
