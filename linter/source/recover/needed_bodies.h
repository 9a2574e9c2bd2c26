#pragma once

#include "source/preprocess/candidates.h"
#include "source/recover/declaration_outline.h"

namespace culift {

/// For each entry, whether its body may hold a fact or lead to one. Calls are followed by name alone, which errs
/// towards needing a body.
std::vector<bool> findNeededBodies(const TokenStream &tokens, const Outline &outline,
                                   const std::vector<Candidate> &candidates, const ParseJob &job);

} // namespace culift
