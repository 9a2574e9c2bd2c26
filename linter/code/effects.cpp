#include "code/effects.h"

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

using Kind = Node::Kind;

/// Whether `parent` stands for the same storage as `child`, or for a part of it.
bool isPartOf(const Node &parent, const Node &child) {
  const bool isFirst = &child == parent.children.data();
  switch (parent.kind) {
  case Kind::Member:
  case Kind::Subscript:
    return isFirst && !child.type.isPointer() && child.passing == Passing::Unknown;
  case Kind::Conditional:
    return !isFirst;
  case Kind::Cast:
    return parent.passing != Passing::Value && parent.children.size() == 1 && parent.type.hasConstructor != true;
  default:
    return parent.kind == Kind::Binary && parent.text == "," && !isFirst;
  }
}

bool keepsNothing(const Node &call) {
  return behaviourOf(call) != Behaviour::Unknown && behaviourOf(call) != Behaviour::Launches;
}

/// `level` is that of a pointer to the object.
Access accessThroughAddress(const NodePath &path, size_t level) {
  while (level > 0 && path[level - 1]->kind == Kind::Cast && path[level - 1]->type.isPointer())
    --level;
  return level > 0 && keepsNothing(*path[level - 1]) ? Access::Write : Access::Escape;
}

Access accessOutsideLambdas(const NodePath &path) {
  size_t level = path.size() - 1;
  while (level > 0 && path[level]->passing != Passing::Value && isPartOf(*path[level - 1], *path[level]))
    --level;
  const Node &node = *path[level];
  if (level == 0 || node.passing == Passing::Value || node.passing == Passing::ConstReference)
    return Access::Read;
  const Node &parent = *path[level - 1];
  if (assignedBy(parent) == &node || parent.kind == Kind::Assembly)
    return Access::Write;
  if (parent.kind == Kind::Unary && parent.text == "&")
    return accessThroughAddress(path, level - 1);
  if (node.type.isArray())
    return accessThroughAddress(path, level);
  if (node.passing == Passing::Reference)
    return parent.kind == Kind::Call || parent.kind == Kind::Cast ? Access::Escape : Access::Write;
  switch (parent.kind) {
  case Kind::Call:
    // An unknown method may change its object. A variable that is called is only read.
    return keepsNothing(parent) || (&node == parent.children.data() && node.kind == Kind::Name) ? Access::Read
                                                                                                : Access::Escape;
  case Kind::Variable:
    return parent.type.isReference && !parent.type.isConst ? Access::Escape : Access::Read;
  case Kind::Binary: {
    const Type::Kind left = parent.children.front().type.kind;
    const bool mayBeStream =
        left == Type::Kind::Record || (left == Type::Kind::Unknown && !parent.children.front().declaration &&
                                       parent.children.front().kind != Kind::Subscript);
    return parent.text == ">>" && &node == &parent.children.back() && mayBeStream ? Access::Write : Access::Read;
  }
  case Kind::Cast:
  case Kind::Other:
    return parent.type.hasConstructor == true ? Access::Escape : Access::Read;
  default:
    return Access::Read;
  }
}

} // namespace

Access accessAt(const NodePath &path) {
  const Access access = accessOutsideLambdas(path);
  // A lambda may run at any later time.
  const auto capturesIt = [&](const Node *node) {
    return node->kind == Kind::Lambda && !node->site.contains(path.back()->declaration);
  };
  return access == Access::Write && llvm::any_of(path, capturesIt) ? Access::Escape : access;
}

std::vector<NodePath> usesOf(const Node &root, const Variable &variable) {
  return pathsTo(
      root, [&](const Node &node) { return node.kind == Kind::Name && node.declaration == variable.firstDeclaration; });
}

bool mayChange(const Node &root, const Variable &variable) {
  return (!variable.type.isConst || variable.type.isReference) &&
         llvm::any_of(usesOf(root, variable), [](const NodePath &path) { return accessAt(path) != Access::Read; });
}

bool isAliased(const Node &root, const Variable &variable) {
  return !variable.type.isConst &&
         llvm::any_of(usesOf(root, variable), [](const NodePath &path) { return accessAt(path) == Access::Escape; });
}

Behaviour behaviourOf(const Node &call) {
  const bool isFreeFunction = call.kind == Kind::Call && !call.declaration && !call.children.empty() &&
                              call.children.front().kind != Kind::Member && !call.children.front().declaration;
  return isFreeFunction ? behaviourOf(call.text) : Behaviour::Unknown;
}

bool isFreeOfEffects(const Node &root) {
  return !holds(root, [](const Node &node) {
    return assignedBy(node) || (node.kind == Kind::Call && behaviourOf(node) != Behaviour::Computes) ||
           node.kind == Kind::Launch || node.kind == Kind::Assembly || node.kind == Kind::Lambda ||
           node.passing == Passing::Reference;
  });
}

} // namespace culift
