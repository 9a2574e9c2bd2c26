#pragma once

#include "model/files.h"
#include "source/job.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace culift {

/// Branches of one #if that the preprocessor passed over.
struct SkippedBranches {
  Span group; ///< From the #if to their end.
  Span text;
};

/// For each skipped branch that holds something of interest and hangs on macros that nothing sets: those macros, as
/// NAME or NAME=VALUE. It only guesses what opens a branch; parsing with them set shows whether it does.
std::vector<HidingMacros> findHidingMacros(const std::vector<SkippedBranches> &skipped, const ParseJob &job,
                                           const Files &files, llvm::function_ref<bool(std::string_view)> wasDefined);

} // namespace culift
