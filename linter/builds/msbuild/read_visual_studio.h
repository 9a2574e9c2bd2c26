#pragma once

#include "builds/reading.h"

namespace culift {

/// The nvcc commands of each .vcxproj file and the property sheets that it imports, for each configuration.
/// A project that imports "CUDA 11.4.props" has the program "CUDA/v11.4/bin/nvcc", with the number traced.
Reading readVisualStudio(const BuildContext &context);

const BuildSyntax &projectFileSyntax(Path file);
const BuildEditor &visualStudioEditor();

} // namespace culift
