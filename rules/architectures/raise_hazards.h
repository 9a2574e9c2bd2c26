#pragma once

#include "code/syntax_queries.h"
#include "model/files.h"
#include "model/source_facts.h"

// Code that compiles for a newer architecture and then does something else. Each is looked for only in a unit that
// has none of its former architectures left.

namespace culift {

/// Lanes hand each other values through volatile shared memory, with no barrier between a write and another's read.
struct LockstepExchange {
  const Function *function = nullptr;
  const Variable *variable = nullptr;
  std::vector<NodePath> reads; ///< To the subscripts that another lane wrote.
  std::vector<NodePath> writes;
};
std::vector<LockstepExchange> findLockstepExchanges(const Files &files, const Unit &unit);

struct ChangedBranch {
  Span group;
  int architecture = 0;
  bool partsFromHost = false; ///< Otherwise it now takes no branch at all.
};
std::vector<ChangedBranch> findChangedBranches(const Files &files, const Unit &unit);

/// What a fix that raises the unit's architecture must assume.
std::vector<std::string> assumptionsOfRaising(const Files &files, const Unit &unit);

} // namespace culift
