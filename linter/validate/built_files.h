#pragma once

#include "machine/toolkits.h"
#include "validate/project_copy.h"
#include "validate/step.h"

namespace culift {

/// The binaries that a build made, by their path in the copy.
using BuiltFiles = std::map<Path, BinaryFile>;

BuiltFiles readBuiltFiles(const std::vector<Path> &newFiles);

/// Looks for what a build can get wrong and still succeed: it used another nvcc, compiled no CUDA code, or left
/// CUDA symbols undefined in a shared library.
ValidationStep checkBuiltFiles(const BuiltFiles &built, const Toolkit &toolkit, const ProjectCopy &copy,
                               bool expectsDeviceCode);

/// The images that most of the built units hold, and whether as rdc. No images if there is no device code.
DeviceCode usualCode(const BuiltFiles &built, const Toolkit &toolkit);

} // namespace culift
