#pragma once

#include "source/preprocess/candidates.h"
#include "source/recover/declaration_outline.h"

namespace culift {

/// The stretches that can hold no fact and that no fact rests on, in order: the insides of most function bodies and of
/// tables, and the declarations that the rest never names. Leaving them out is most of what makes a parse cheap.
std::vector<TokenRange> findIdleCode(const TokenStream &tokens, const Outline &outline,
                                     const std::vector<Candidate> &candidates, const std::vector<bool> &needsBody);

} // namespace culift
