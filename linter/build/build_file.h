#pragma once

#include "model/files.h"

namespace culift {

/// The text of a file that is parsed into a tree, which takes some hundred times its size. An error if it is too large
/// for that, or is UTF-16.
llvm::Expected<std::string_view> readBuildFile(const Files &files, Path file);

} // namespace culift
