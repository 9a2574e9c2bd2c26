#pragma once

#include "builds/shell/interpreter.h"

namespace culift::make {

/// One start of make.
struct Invocation {
  Path directory;
  std::vector<Path> makefiles;
  std::vector<Path> includeFolders;
  std::vector<std::string> goals;
  Environment overrides; ///< From its command line, and from those of the makes above it.
  Environment environment;
  std::set<std::string> fixed; ///< Variables that the caller decides, and which are thus no switches.
  Condition condition;
  int level = 0;
};

/// Nothing if the makefile that the call would read is missing or unknown.
std::optional<Invocation> parseInvocation(const shell::Call &call, const Files &files);

} // namespace culift::make
