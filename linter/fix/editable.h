#pragma once

#include "model/path.h"

#include <llvm/Support/Error.h>

namespace culift {

/// The file that writing to `file` would change, spelled from `root` without symbolic links. It need not exist.
/// An error if that is outside the project, or is something other than a regular file.
llvm::Expected<Path> resolveInProject(Path root, Path file);

/// An error if the file or its folder is read-only. Permission bits count for the superuser too.
llvm::Error checkWritable(Path file);

} // namespace culift
