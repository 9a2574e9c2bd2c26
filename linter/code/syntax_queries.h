#pragma once

#include "model/source_facts.h"

#include <string_view>
#include <vector>

#include <llvm/ADT/STLFunctionalExtras.h>

namespace culift {

/// From a function's body down to one of its nodes, both included.
using NodePath = std::vector<const Node *>;
using NodeTest = llvm::function_ref<bool(const Node &)>;

/// The paths to the nodes that pass `test`, in the order written.
std::vector<NodePath> pathsTo(const Node &root, NodeTest test);
bool holds(const Node &root, NodeTest test);
bool holds(const Node &root, Node::Kind kind);

/// Whether the node stands in the function's own text, rather than being all or part of a macro's use.
bool isWrittenOut(const Node &node);

/// "fill" for "image::fill".
std::string_view lastName(std::string_view qualified);
/// Whether this calls the toolkit's function of that name, rather than one of the project's.
bool isToolkitCall(const Node &node, std::string_view name);
/// threadIdx, blockIdx, blockDim or gridDim.
bool isGridVariable(const Node &node);
/// The expression under any casts.
const Node &withoutCasts(const Node &node);
/// The target of an assignment, an increment or a decrement, else null.
const Node *assignedBy(const Node &node);
/// The name at the bottom of a.b[i].c, through any casts, or null.
const Node *baseName(const Node &node);
/// An if, a switch, ?:, && or ||: its first child decides which of the others run.
bool isChoice(const Node &node);
bool mentions(const Node &root, const Variable &variable);
/// Whether every way through a statement ends in a return, a break, a continue or a goto.
bool alwaysLeaves(const Node &statement);
/// The paths to the Call or Assembly nodes that a reference of this function stands for.
std::vector<NodePath> pathsToCall(const Function &function, const Reference &call);

/// The parameter or local that a Name or a Variable node stands for, or null.
const Variable *variableOf(const Function &function, const Node &node);
/// The value that a local is declared with, or null.
const Node *initializerOf(const Function &function, const Variable &variable);

} // namespace culift
