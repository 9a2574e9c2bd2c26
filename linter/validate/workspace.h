#pragma once

#include "model/path.h"

#include <llvm/Support/Error.h>

namespace culift {

/// The folder that one validation works in.
struct Workspace {
  Path top;

  /// Makes a new one in `parent`, which must lie outside the project.
  static llvm::Expected<Workspace> create(Path parent, Path projectRoot);

  Path logs() const { return top / "logs"; }
  void removeAllButLogs() const;
};

/// Writes a file of the workspace, and the folders above it.
llvm::Error writeScratchFile(Path file, std::string_view text);

} // namespace culift
