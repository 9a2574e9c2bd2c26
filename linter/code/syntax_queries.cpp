#include "code/syntax_queries.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>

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

bool isWrittenOut(const Node &node) {
  return node.span && node.span == node.site && std::ranges::none_of(node.children, [&](const Node &child) {
           return child.site == node.site && !isWrittenOut(child);
         });
}

std::string_view lastName(std::string_view qualified) {
  const size_t separator = qualified.rfind("::");
  return separator == std::string_view::npos ? qualified : qualified.substr(separator + 2);
}

bool isToolkitCall(const Node &node, std::string_view name) {
  return node.kind == Kind::Call && node.text == name && !node.declaration;
}

bool isGridVariable(const Node &node) {
  return node.kind == Kind::Name && !node.declaration &&
         llvm::is_contained({"threadIdx", "blockIdx", "blockDim", "gridDim"}, node.text);
}

const Node &withoutCasts(const Node &node) {
  const Node *inner = &node;
  while (inner->kind == Kind::Cast && inner->children.size() == 1)
    inner = inner->children.data();
  return *inner;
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
  if (const Node &plain = withoutCasts(node); &plain != &node)
    return baseName(plain);
  return node.kind == Kind::Name ? &node : nullptr;
}

bool isChoice(const Node &node) {
  return node.children.size() > 1 &&
         (node.kind == Kind::If || node.kind == Kind::Switch || node.kind == Kind::Conditional ||
          (node.kind == Kind::Binary && (node.text == "&&" || node.text == "||")));
}

bool mentions(const Node &root, const Variable &variable) {
  return holds(
      root, [&](const Node &node) { return node.kind == Kind::Name && node.declaration == variable.firstDeclaration; });
}

bool alwaysLeaves(const Node &statement) {
  if (statement.kind != Kind::Block)
    return statement.kind == Kind::Return || statement.kind == Kind::Jump;
  return !statement.children.empty() && alwaysLeaves(statement.children.back());
}

std::vector<NodePath> pathsToCall(const Function &function, const Reference &call) {
  return pathsTo(function.body, [&](const Node &node) {
    if (call.kind == Reference::Kind::Assembly)
      return node.kind == Kind::Assembly && node.site.contains(call.site);
    if (node.kind != Kind::Call || node.text != call.name || !node.site.contains(call.site) || node.children.empty())
      return false;
    const Span callee = node.children.front().span;
    return !callee || callee.contains(call.span) || callee == call.site;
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

} // namespace culift
