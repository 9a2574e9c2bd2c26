#pragma once

#include "model/path.h"
#include "model/version.h"

#include <optional>
#include <string>
#include <vector>

namespace culift {

/// What readers and rules need to know of a run, after flags and config are merged.
struct Settings {
  Path root; ///< The project's top folder. Nothing outside it is ever fixed.
  Version to;
  std::optional<Version> from;
  std::vector<int> gpus; ///< Those that must keep working: 80 for sm_80.
  Path buildDirectory;
  std::vector<Path> includeDirectories;
  std::vector<std::string> defines; ///< NAME or NAME=VALUE.
  unsigned jobs = 1;
  Path cacheDirectory;     ///< Empty: no cache.
  bool exhaustive = false; ///< Parse every unit, whether or not its text can hold a finding.
  std::vector<Path> slice; ///< If set, only findings in these files matter, and only the files around them are read.

  bool isSlice() const { return !slice.empty(); }
};

/// The regular files of the project, sorted.
struct Inventory {
  std::vector<Path> files;
  /// Left out by .gitignore. Not checked as sources, but old objects and CMake caches lie here.
  std::vector<Path> ignored;
};

} // namespace culift
