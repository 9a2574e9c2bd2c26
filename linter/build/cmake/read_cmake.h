#pragma once

#include "build/reading.h"

namespace culift {

/// Configures each CMake project of the tree in memory: by default, with each preset, and with the switches it offers.
Reading readCMake(const BuildContext &context);

} // namespace culift
