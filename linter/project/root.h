#pragma once

#include "model/path.h"

#include <vector>

#include <llvm/Support/Error.h>

namespace culift {

struct ProjectPlace {
  Path root;
  Path config; ///< Empty if there is none.
};

/// The project that holds `paths`, which exist. Its top is the folder of the nearest config, else that of the git
/// work tree, else the outermost one with a build file, as far up as the working directory.
llvm::Expected<ProjectPlace> locateProject(const std::vector<Path> &paths);

bool startsWorkTree(Path folder);
/// Empty outside a work tree. One that is a whole home folder holds dotfiles, not a project, and does not count.
Path gitTop(Path folder);

} // namespace culift
