#pragma once

#include "source/preprocess/candidates.h"

namespace culift {

/// The insides of the function bodies and tables that can hold no fact, in order. Most bodies are such, and leaving
/// them out is most of what makes a parse cheap. Calls are followed by name alone, which errs towards keeping a body.
std::vector<TokenRange> findIdleBodies(const TokenStream &tokens, const std::vector<Candidate> &candidates,
                                       bool keepsDeviceCode);

} // namespace culift
