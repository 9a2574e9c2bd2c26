// What code may do to a variable. All of it rests on how Clang says that each expression is taken; where Clang could
// not tell, the answer is that the variable may change.
#pragma once

#include "code/syntax_queries.h"
#include "knowledge/known_functions.h"

namespace culift {

enum class Access {
  Read,
  Write,
  Escape, ///< A pointer or a reference to it may be kept, so it may change where it is not named.
};

/// What is done to the object at the end of the path, or to a member or element of it.
Access accessAt(const NodePath &path);
std::vector<NodePath> usesOf(const Node &root, const Variable &variable);

/// Whether anything under `root` writes to the variable itself, or lets something else do so.
bool mayChange(const Node &root, const Variable &variable);
bool isAliased(const Node &root, const Variable &variable);

/// Of a call to a function that the project does not declare. Unknown for any other node.
Behaviour behaviourOf(const Node &call);
/// No assignment, launch or call, but for a few functions of the toolkit that only compute.
bool isFreeOfEffects(const Node &root);

} // namespace culift
