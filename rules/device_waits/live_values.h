#pragma once

#include "code/syntax_queries.h"

#include <vector>

#include <llvm/Support/Error.h>

namespace culift {

/// How code that moves to another kernel gets the variables that were declared before it, in the order declared.
struct LiveValues {
  std::vector<const Variable *> passed;
  std::vector<const Variable *> redeclared; ///< Constants, indices that are computed anew, and unused storage.
};

enum class Resumption {
  EachThread, ///< A thread launches a copy of itself, and can pass on any value.
  WholeGrid,  ///< One thread launches the grid again, and can pass on only what all threads share.
};

/// The variables of `kernel` that the statements `moved` need. Fails if one of them cannot leave the kernel.
llvm::Expected<LiveValues> liveValues(const Function &kernel, const Node &wait, const std::vector<const Node *> &moved,
                                      Resumption resumption);

/// Whether every thread of a second launch would get the same value for `expression` again.
bool canBeRecomputed(const Function &kernel, const Node &expression);

/// A type that can be written before a parameter's name, or nothing.
std::optional<std::string> spellableType(const Variable &variable);

} // namespace culift
