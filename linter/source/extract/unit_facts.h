#pragma once

#include "model/files.h"
#include "source/job.h"
#include "source/preprocess/candidates.h"
#include "source/recover/declaration_outline.h"

namespace clang {
class CompilerInstance;
}

namespace culift {

/// Parses the preprocessed tokens for their references, functions, variables and device links.
Unit collectUnitFacts(clang::CompilerInstance &compiler, TokenStream &tokens, const Outline &outline,
                      const std::vector<Candidate> &candidates, const ParseJob &job, const Files &files,
                      bool includesToolkit);

} // namespace culift
