#pragma once

#include "code/syntax_queries.h"

namespace culift {

/// Whether a Call, Launch or Name may stand for `function`. In a template only the name can be compared.
bool refersTo(const Node &node, const Function &function);
/// The definition that a Call or a Launch leads to, if the unit's facts hold it.
const Function *calleeOf(const Unit &unit, const Node &call);

struct CallSite {
  const Function *caller = nullptr;
  NodePath path; ///< To the Call or the Launch.
};
std::vector<CallSite> callsOf(const Unit &unit, const Function &function);

/// Whether another unit calls or launches it without a definition of its own.
bool isUsedByOtherUnit(const SourceFacts &sources, const Unit &unit, const Function &function);
/// Whether it may be entered in ways that callsOf() does not list: through a pointer, or from another unit.
bool hasUnseenCallers(const SourceFacts &sources, const Unit &unit, const Function &function);

/// The first node under `root` that passes `test`, or the first call whose definition leads to one.
const Node *findThroughCalls(const Unit &unit, const Node &root, NodeTest test);

} // namespace culift
