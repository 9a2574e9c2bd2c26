#pragma once

#include "builds/reading.h"

namespace culift {

/// Reads each stage of each Dockerfile, with the defaults of its arguments.
Reading readDocker(const BuildContext &context);

} // namespace culift
