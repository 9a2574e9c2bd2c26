#pragma once

#include "model/files.h"
#include "model/settings.h"

namespace culift {

/// The sources that a finding in `given` can depend on: those files, what includes them, and what names their device
/// code. Sorted.
std::vector<Path> sourcesAround(const Files &files, const Inventory &inventory, const std::vector<Path> &given);

} // namespace culift
