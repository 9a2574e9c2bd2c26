#pragma once

#include "builds/reading.h"

namespace culift {

/// Reads conda's environment files, recipes and variant files.
Reading readConda(const BuildContext &context);

} // namespace culift
