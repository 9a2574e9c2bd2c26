#pragma once

#include "model/files.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringRef.h>

#include <span>

namespace culift {

using WordSet = llvm::DenseSet<llvm::StringRef>;

/// Adds each macro of `sources` whose body, in any branch, holds one of the words or another such macro.
void addMacrosThatUse(const Files &files, std::span<const Path> sources, WordSet &words);

bool mentionsAny(const Files &files, Path file, const WordSet &words);

} // namespace culift
