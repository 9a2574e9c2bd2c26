#pragma once

#include "builds/reading.h"

namespace culift {

/// For the build systems that culift cannot evaluate: a note, and a command for each line that spells out an
/// architecture for nvcc.
Reading readLiteralFlags(const BuildContext &context);

} // namespace culift
