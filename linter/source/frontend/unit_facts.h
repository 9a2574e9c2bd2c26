#pragma once

#include "source/frontend/pass.h"
#include "source/frontend/token_stream.h"

namespace clang {
class CompilerInstance;
}

namespace culift {

/// Parses the preprocessed tokens, and adds the references, functions, variables and device links to `result`.
void collectUnitFacts(clang::CompilerInstance &compiler, TokenStream &tokens, const ParseJob &job, const Files &files,
                      PassResult &result);

} // namespace culift
