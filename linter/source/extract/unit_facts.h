#pragma once

#include "model/files.h"
#include "source/job.h"
#include "source/preprocess/candidates.h"

namespace clang {
class CompilerInstance;
}

namespace culift {

/// Parses the preprocessed tokens for their references, functions, variables and device links.
Unit collectUnitFacts(clang::CompilerInstance &compiler, TokenStream &tokens, const std::vector<Candidate> &candidates,
                      const ParseJob &job, const Files &files, bool includesToolkit);

} // namespace culift
