#pragma once

#include "builds/reading.h"

namespace culift {

/// A command for each list of architectures that a Dockerfile or a pyproject.toml hands to PyTorch or CMake.
Reading readDocker(const BuildContext &context);

} // namespace culift
