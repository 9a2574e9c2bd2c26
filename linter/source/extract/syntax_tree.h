#pragma once

#include "model/source_facts.h"
#include "source/preprocess/token_stream.h"

namespace clang {
class FunctionDecl;
}

namespace culift {

/// The tokens of a definition, from its template header and CUDA qualifiers to its closing brace.
TokenRange extentOf(const clang::FunctionDecl &function, const TokenStream &tokens);

/// Copies a definition into plain data, all but its `passes` and `kernels`.
Function describeFunction(const clang::FunctionDecl &function, const TokenStream &tokens);

} // namespace culift
