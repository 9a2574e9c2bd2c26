#pragma once

#include "builds/reading.h"

namespace culift {

/// The commands behind the extensions of setup.py, and behind the ones that PyTorch builds when a script is run.
Reading readSetupPy(const BuildContext &context);

const BuildSyntax &pythonSyntax(Path file);
const BuildEditor &extensionEditor();

} // namespace culift
