#pragma once

#include "model/files.h"

namespace culift {

/// Where the repository whose work tree starts at `top` keeps its index. In a submodule or a linked work tree, .git
/// is a file that says so.
Path gitFolder(const Files &files, Path top);
/// Where it keeps what all of its work trees share.
Path sharedGitFolder(const Files &files, Path top);
/// The folders that .gitmodules names, with the address of each.
std::map<Path, std::string> submodulesOf(const Files &files, Path top);

/// The files that git tracks, sorted, read from its index without running it. A damaged index gives those before
/// the damage.
std::vector<Path> trackedFiles(Path top);

} // namespace culift
