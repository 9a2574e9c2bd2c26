#pragma once

#include "knowledge/releases.h"
#include "model/path.h"

#include <string>
#include <vector>

namespace culift {

struct HostCompiler {
  std::string selectedBy; ///< "PATH", or the variable that names it.
  std::string name;       ///< As that names it.
  Path program;           ///< Empty if there is none.
  std::string family;     ///< "gcc" or "clang"; empty if it does not say.
  std::string version;

  /// "gcc 6 to 15"
  std::string rangeOf(const Release &release) const;
  /// Negative if too old for that release of nvcc, positive if too new.
  int compareWith(const Release &release) const;
};

/// The one that nvcc would run, and the one that CMake would give it if that is another.
std::vector<HostCompiler> findHostCompilers();

/// The newest g++-N on PATH that the release accepts. Empty if there is none.
Path findAcceptedCompiler(const Release &release);

} // namespace culift
