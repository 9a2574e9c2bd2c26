#pragma once

#include "builds/reading.h"

namespace culift {

/// Configures each CMake project of the tree in memory: by default, with each preset, and with the switches it offers.
Reading readCMake(const BuildContext &context);

const BuildEditor &cmakeEditor();

} // namespace culift
