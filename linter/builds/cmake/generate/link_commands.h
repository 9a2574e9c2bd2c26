#pragma once

#include "builds/cmake/generate/sources.h"

namespace culift::cmake {

/// The device link of a target, if CMake adds one, and then its link or archive command.
std::vector<Words> linkCommands(Usage &usage, Sources &sources, const Target &target);

} // namespace culift::cmake
