#pragma once

#include "model/version.h"
#include "source/plan/macro_families.h"
#include "text/tokens.h"

// What the tokens of one file show to be possible. Where they cannot tell, the answer is yes.

namespace culift {

/// Whether something volatile may be indexed, which is all that lanes in lockstep exchange values through.
bool mayExchangeInLockstep(const Files &files, Path file, const WordSet &volatileWords);

/// Whether a test of the architecture may take no branch, or define something for the host.
bool mayChangeWithArchitecture(const Files &files, Path file, const WordSet &architectureWords);

/// Whether names of a namespace may be written without it: it is used, aliased or opened here. `spellings` are its
/// name and the macros for that.
bool mayDropQualifier(const Files &files, Path file, const WordSet &spellings);
/// What the calls of the toolkit's functions that once took the name of a symbol are given.
struct SymbolArguments {
  bool mayBeString = false;
  std::vector<llvm::StringRef> variables; ///< These are strings unless they are in device memory.
};
SymbolArguments symbolArgumentsIn(const Files &files, Path file, const WordSet &calls, const WordSet &macros);

/// As `cublas##type##gemm` and `name##_v2` do.
bool pastesToolkitName(const Files &files, Span macro);

/// Whether one of the words stands without a call behind it.
bool mayUseAsField(const Files &files, Path file, const WordSet &fields);

bool qualifiesWith(const Files &files, Path file, llvm::StringRef space);

/// Where the tokens of a file that could make a finding stand, and what they spell.
struct Sites {
  std::set<int> branches; ///< -1 for outside any conditional.
  std::vector<llvm::StringRef> words;
  std::vector<llvm::StringRef> macros; ///< In whose definitions they stand.
};
Sites sitesIn(const Files &files, Path file, llvm::function_ref<bool(const Token &)> isTelling);

/// The version macros whose value an #if takes, where no header included above it declares them.
std::vector<llvm::StringRef> openVersionTests(const Files &files, Path file, const WordSet &versionMacros,
                                              Version target);

/// Whether an #error stands under a test of one of the macros.
bool mayRefuseVersion(const Files &files, Path file, const WordSet &versionMacros);

} // namespace culift
