#pragma once

#include "builds/switches.h"
#include "model/files.h"

namespace culift::autoconf {

/// What configure.ac comes to, once its macros are expanded.
struct ConfigureScript {
  TracedText shell;
  /// The variables of AC_SUBST and the like.
  std::set<std::string> substituted;
  /// The files of AC_CONFIG_FILES, without ".in".
  std::vector<std::string> outputs;
  /// The variables behind --enable-X and --with-X, with the values worth trying.
  std::vector<Switch> options;
  std::set<std::string> checkResults; ///< Variables that it reads, and that only macros which were not read can set.
  std::vector<Gap> gaps;
};

/// Expands the macros that set variables and choose branches, and those defined in `macroFiles`. Checks for programs,
/// headers and libraries succeed; the outcome of a test program is unknown.
ConfigureScript expandConfigure(const Files &files, Path configure, const std::vector<Path> &macroFiles);

} // namespace culift::autoconf
