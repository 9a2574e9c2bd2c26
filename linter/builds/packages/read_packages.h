#pragma once

#include "builds/reading.h"

namespace culift {

/// Reads what Python projects install: requirements files, pyproject.toml, and the names in a setup.py.
Reading readPackages(const BuildContext &context);

} // namespace culift
