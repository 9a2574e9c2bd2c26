#pragma once

#include "build/reading.h"

namespace culift {

/// Reads the makefiles, then each shell script that no recipe or other script runs.
Reading readMakeAndScripts(const BuildContext &context);

} // namespace culift
