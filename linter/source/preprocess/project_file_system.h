#pragma once

#include "model/files.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace culift {

/// Holds an empty file for each of `emptyHeaders`, so that __has_include finds it.
constexpr llvm::StringLiteral kEmptyHeaderFolder = "/culift-toolkit";

/// Lets Clang read through `files`, so that it sees pending fixes, and the very bytes that spans refer to.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> makeProjectFileSystem(const Files &files,
                                                                      const std::vector<std::string> &emptyHeaders);

} // namespace culift
