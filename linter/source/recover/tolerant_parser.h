#pragma once

#include "source/preprocess/token_stream.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace clang {
class CompilerInstance;
}

namespace culift {

/// Parses a unit whose headers are missing. Clang drops a whole statement for one unknown name in it, so each unknown
/// name is made up, as a type or a value, by how it is used.
///
/// `inspect` is called while the parser is still alive, with a function that instantiates the unit's function
/// templates: that is costly, and seldom adds a fact.
void parseTolerantly(clang::CompilerInstance &compiler, const TokenStream &tokens, llvm::ArrayRef<clang::Token> input,

                     llvm::function_ref<void(llvm::function_ref<void()>)> inspect);

} // namespace culift
