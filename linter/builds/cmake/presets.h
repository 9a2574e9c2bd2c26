#pragma once

#include "model/files.h"
#include "model/finding.h"
#include "model/traced_text.h"

#include <map>

namespace culift::cmake {

/// The cache variables that each preset sets, by its name.
using Presets = std::map<std::string, std::map<std::string, TracedText>>;

/// The configure presets of CMakePresets.json and CMakeUserPresets.json in the folder that can be chosen on Linux.
Presets readPresets(const Files &files, Path folder, std::vector<Gap> &gaps);

} // namespace culift::cmake
