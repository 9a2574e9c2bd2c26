// The order in which the nodes of a function can run, by Clang's control-flow graph. Where that lacks a node, each
// question gets the answer that counts against a fix.
#pragma once

#include "code/syntax_queries.h"

#include <span>

namespace culift {

/// Whether `to` can run after `from` without one of `stops` in between.
bool mayFollow(const Function &function, const Node &from, const Node &to, std::span<const Node *const> stops = {});
/// Whether `first` has always run when `then` does.
bool dominates(const Function &function, const Node &first, const Node &then);
/// Whether `middle` can run after the last `first` before a `last`.
bool mayRunBetween(const Function &function, const Node &first, const Node &middle, const Node &last);
/// Whether the value that the variable has once `node` has run may still be read.
bool isLiveAfter(const Function &function, const Node &node, const Variable &variable);

} // namespace culift
