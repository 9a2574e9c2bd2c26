#pragma once

#include "builds/reading.h"

namespace culift {

/// Reads each shell script that no recipe or other script runs.
Reading readScripts(const BuildContext &context);

const BuildSyntax &shellSyntax(Path file);

} // namespace culift
