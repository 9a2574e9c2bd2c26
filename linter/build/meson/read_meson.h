#pragma once

#include "build/reading.h"

namespace culift {

/// The commands of each Meson project, by default and with the options that it tests.
Reading readMeson(const BuildContext &context);

} // namespace culift
