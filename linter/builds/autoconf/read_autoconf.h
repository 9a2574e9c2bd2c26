#pragma once

#include "builds/reading.h"

namespace culift {

/// Runs each configure.ac in memory, and reads its Makefile.in or Makefile.am files with the values that it finds.
Reading readAutoconf(const BuildContext &context);

} // namespace culift
