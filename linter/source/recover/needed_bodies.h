#pragma once

#include "source/preprocess/candidates.h"
#include "source/recover/declaration_outline.h"

namespace culift {

struct NeededBodies {
  std::vector<bool> isNeeded; ///< For each entry, whether its body may hold a fact or lead to one.
  bool followsCallers = true; ///< Then any code of the unit may come to matter, by a call alone.
};

/// Calls are followed by name alone, which errs towards needing a body.
NeededBodies findNeededBodies(const TokenStream &tokens, const Outline &outline,
                              const std::vector<Candidate> &candidates, const ParseJob &job);

} // namespace culift
