#pragma once

#include "model/build_facts.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringSet.h>

namespace culift {

struct StandIns {
  std::string text;
  llvm::StringSet<> names; ///< Qualified.
};

/// The declarations from the table of stand-ins that a unit needs. `isWanted` is asked for the last part of each name.
/// Thrust's come only `withThrust`: they cost time, and a bare `tuple` may be another library's.
StandIns chooseStandIns(Language language, bool withThrust, llvm::function_ref<bool(llvm::StringRef)> isWanted);

/// The stand-in structs that have a watched field of that name.
llvm::ArrayRef<llvm::StringRef> ownersOfField(llvm::StringRef word);
inline bool isWatchedField(llvm::StringRef word) { return !ownersOfField(word).empty(); }

} // namespace culift
