#pragma once

#include "builds/reading.h"

namespace culift {

/// CuPy, PyCUDA and NVRTC compile kernels that stand in strings. Each becomes a source of its own, line for line.
Reading readKernelStrings(const BuildContext &context);

} // namespace culift
