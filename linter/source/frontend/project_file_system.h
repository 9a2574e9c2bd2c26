#pragma once

#include "model/files.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace culift {

/// Lets Clang read through `files`, so that it sees pending fixes, and the very bytes that spans refer to.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> makeProjectFileSystem(const Files &files);

} // namespace culift
