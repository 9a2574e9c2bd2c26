#include "rules/analysis/syntax_queries.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

using Kind = Node::Kind;

void collectPaths(const Node &node, NodeTest test, NodePath &path, std::vector<NodePath> &found) {
  path.push_back(&node);
  if (test(node))
    found.push_back(path);
  for (const Node &child : node.children)
    collectPaths(child, test, path, found);
  path.pop_back();
}

bool onlyComputes(const Node &call) {
  const std::string_view name = lastName(call.text);
  return !call.declaration &&
         (name.starts_with("make_") ||
          llvm::is_contained({"min", "max", "abs", "fabs", "fabsf", "__mul24", "__umul24", "__popc", "__ffs"}, name));
}

/// Whether writing to `target` writes to the variable's own storage, rather than to what it points at.
bool liesIn(const Node &target, const Variable &variable) {
  const Node *name = baseName(target);
  return name && name->declaration == variable.firstDeclaration && (name == &target || !variable.isPointer);
}

} // namespace

std::vector<NodePath> pathsTo(const Node &root, NodeTest test) {
  NodePath path;
  std::vector<NodePath> found;
  collectPaths(root, test, path, found);
  return found;
}

bool holds(const Node &root, NodeTest test) {
  return test(root) || std::ranges::any_of(root.children, [&](const Node &child) { return holds(child, test); });
}

bool holds(const Node &root, Node::Kind kind) {
  return holds(root, [&](const Node &node) { return node.kind == kind; });
}

std::string_view lastName(std::string_view qualified) {
  const size_t separator = qualified.rfind("::");
  return separator == std::string_view::npos ? qualified : qualified.substr(separator + 2);
}

bool isToolkitCall(const Node &node, std::string_view name) {
  return node.kind == Kind::Call && node.text == name && !node.declaration;
}

const Node &withoutCasts(const Node &node) {
  return node.kind == Kind::Cast && node.children.size() == 1 ? withoutCasts(node.children.front()) : node;
}

const Node *assignedBy(const Node &node) {
  const bool steps = node.kind == Kind::Unary && (node.text == "++" || node.text == "--");
  const bool assigns =
      node.kind == Kind::Binary && node.text.ends_with('=') && !llvm::is_contained({"==", "!=", "<=", ">="}, node.text);
  return (steps || assigns) && !node.children.empty() ? &node.children.front() : nullptr;
}

const Node *baseName(const Node &node) {
  if ((node.kind == Kind::Member || node.kind == Kind::Subscript) && !node.children.empty())
    return baseName(node.children.front());
  return node.kind == Kind::Name ? &node : nullptr;
}

bool mentions(const Node &root, const Variable &variable) {
  return holds(
      root, [&](const Node &node) { return node.kind == Kind::Name && node.declaration == variable.firstDeclaration; });
}

bool mayChange(const Node &root, const Variable &variable) {
  return holds(root, [&](const Node &node) {
    if (const Node *target = assignedBy(node))
      return liesIn(*target, variable);
    if (node.kind == Kind::Assembly)
      return mentions(node, variable);
    return node.kind == Kind::Unary && node.text == "&" && !node.children.empty() &&
           liesIn(node.children.front(), variable);
  });
}

bool isFreeOfEffects(const Node &root) {
  return !holds(root, [](const Node &node) {
    return assignedBy(node) || (node.kind == Kind::Call && !onlyComputes(node)) || node.kind == Kind::Launch ||
           node.kind == Kind::Assembly || node.kind == Kind::Lambda;
  });
}

const Variable *variableOf(const Function &function, const Node &node) {
  if (node.kind != Kind::Name && node.kind != Kind::Variable)
    return nullptr;
  for (const Variable &variable : llvm::concat<const Variable>(function.parameters, function.locals))
    if (node.declaration && variable.firstDeclaration == node.declaration)
      return &variable;
  return nullptr;
}

const Node *initializerOf(const Function &function, const Variable &variable) {
  const Node *found = nullptr;
  function.body.walk([&](const Node &node) {
    if (node.kind == Kind::Variable && node.declaration == variable.firstDeclaration && !node.children.empty())
      found = &node.children.front();
  });
  return found;
}

bool refersTo(const Node &node, const Function &function) {
  if (node.declaration)
    return node.declaration == function.firstDeclaration || node.declaration == function.nameSpan;
  return !node.text.empty() && lastName(node.text) == lastName(function.name);
}

const Function *calleeOf(const Unit &unit, const Node &call) {
  if (call.kind != Kind::Call && call.kind != Kind::Launch)
    return nullptr;
  const auto found = std::ranges::find_if(unit.functions, [&](const Function &each) { return refersTo(call, each); });
  return found == unit.functions.end() ? nullptr : &*found;
}

std::vector<CallSite> callsOf(const Unit &unit, const Function &function) {
  const auto isCall = [&](const Node &node) {
    return (node.kind == Kind::Call || node.kind == Kind::Launch) && refersTo(node, function);
  };
  std::vector<CallSite> sites;
  for (const Function &caller : unit.functions)
    for (NodePath &path : pathsTo(caller.body, isCall))
      sites.push_back({&caller, std::move(path)});
  return sites;
}

} // namespace culift
