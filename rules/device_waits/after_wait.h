#pragma once

#include "code/call_statement.h"

#include <span>
#include <vector>

#include <llvm/Support/Error.h>

namespace culift {

/// The statements of a block from some point to its end.
struct Stretch {
  const Node *block = nullptr;
  std::span<const Node> statements;
  bool isShared = false; ///< Threads that never came to the wait run it too.
};

/// What a thread runs after `statement`, innermost block first. Fails in a loop, a switch or a lambda, and with gotos.
llvm::Expected<std::vector<Stretch>> stretchesAfter(const Function &function, const CallStatement &statement);

/// Whether a statement would do the same before the children have finished: it returns, destroys a stream, waits at a
/// barrier or checks a launch.
bool ignoresChildren(const Node &statement);
bool ignoresChildren(std::span<const Stretch> stretches);

bool isBarrier(const Node &node);

/// The first call under `root`, or in what it calls, through which threads work together. Null if there is none.
const Node *findCooperation(const Unit &unit, const Node &root);
/// The first call under `root` that may read the grid's variables or shared memory on its own.
const Node *findCallThatKnowsItsThread(const Unit &unit, const Node &root);

} // namespace culift
