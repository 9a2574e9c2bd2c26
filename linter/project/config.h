#pragma once

#include "model/path.h"

#include <string>
#include <vector>

#include <llvm/Support/Error.h>

namespace culift {

/// A setting as it was written, not yet checked.
struct Written {
  std::string text;
  std::string origin; ///< What a complaint about it starts with: "--to", or ".culift.yaml:3: to".
  Path folder;        ///< Where a relative path starts.
};

struct PathIgnores {
  Written pattern;
  std::vector<Written> rules;
};

/// The keys of .culift.yaml. Each list holds the values in order; a key that takes one value has at most one.
struct Config {
  std::vector<Written> to, from, failOn, buildDirectory, baseline, compile;
  std::vector<Written> gpus, select, ignore, exclude, includeDirectories, defines;
  std::vector<PathIgnores> perPathIgnores;
};

/// Checks the shape: the version, the keys, and whether each has a value or a list.
llvm::Expected<Config> readConfig(Path file);

} // namespace culift
