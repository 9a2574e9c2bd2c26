#pragma once

#include "source/frontend/candidates.h"
#include "source/frontend/pass.h"

namespace clang {
class CompilerInstance;
}

namespace culift {

/// Parses the preprocessed tokens, and adds the references, functions, variables and device links to `result`.
void collectUnitFacts(clang::CompilerInstance &compiler, TokenStream &tokens, const std::vector<Candidate> &candidates,
                      const ParseJob &job, const Files &files, PassResult &result);

} // namespace culift
