#pragma once

#include "model/files.h"

namespace culift {

/// The text of a build file. An error if it cannot be read, or is saved in a form that no reader takes apart.
llvm::Expected<std::string_view> readBuildText(const Files &files, Path file);

/// The same for a file that is parsed into a tree, which takes some hundred times its size, so it must be small.
llvm::Expected<std::string_view> readBuildFile(const Files &files, Path file);

} // namespace culift
