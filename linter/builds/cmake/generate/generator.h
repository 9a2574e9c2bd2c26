#pragma once

#include "builds/cmake/generate/usage.h"

#include <unordered_set>

namespace culift::cmake {

/// Stands for a command, less the flags that cannot matter.
using Fingerprint = size_t;
using Fingerprints = std::unordered_set<Fingerprint>;

struct GeneratedBuild {
  /// Those that were not among the fingerprints given.
  std::vector<Command> commands;
  /// Of every command.
  Fingerprints fingerprints;
  bool hasCuda = false; ///< Whether any of them runs nvcc.
};

/// Makes up the commands that CMake would run to build a configured project.
GeneratedBuild generate(Usage &usage, const Fingerprints &known);

} // namespace culift::cmake
