#pragma once

#include "builds/reading.h"

namespace culift {

/// The commands of each Meson project, by default and with the options that it tests.
Reading readMeson(const BuildContext &context);

const BuildSyntax &mesonSyntax(Path file);
const BuildEditor &mesonEditor();

} // namespace culift
