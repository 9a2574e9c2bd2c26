#pragma once

#include "build/cmake/language/switches.h"
#include "build/reading.h"

namespace culift::cmake {

/// The configure presets of CMakePresets.json and CMakeUserPresets.json in the folder that can be chosen on Linux.
std::vector<Configuration> readPresets(const Files &files, Path folder, std::vector<Gap> &gaps);

} // namespace culift::cmake
