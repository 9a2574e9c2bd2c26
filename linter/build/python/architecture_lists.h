#pragma once

#include "build/reading.h"

namespace culift::python {

/// A command for each list of architectures that a Dockerfile or a pyproject.toml hands to PyTorch or CMake.
std::vector<Command> readArchitectureLists(const Files &files, Path file);

} // namespace culift::python
