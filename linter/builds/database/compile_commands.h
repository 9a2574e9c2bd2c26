#pragma once

#include "builds/reading.h"

namespace culift {

/// Reads the compile_commands.json of the build directory, or else those that the project holds.
Reading readCompileCommands(const BuildContext &context);

/// A database that was found by itself may be older than the build files that it came from, and a fix to it would not
/// last. So of its commands only those stay whose source no build file compiles.
void dropCoveredDatabaseSteps(const Settings &settings, std::vector<Step> &steps);

} // namespace culift
