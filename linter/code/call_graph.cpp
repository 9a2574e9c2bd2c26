#include "code/call_graph.h"

namespace culift {
namespace {

using Kind = Node::Kind;

const Node *find(const Unit &unit, const Node &root, NodeTest test, std::set<const Function *> &seen) {
  if (test(root))
    return &root;
  const Function *callee = root.kind == Kind::Call ? calleeOf(unit, root) : nullptr;
  if (callee && seen.insert(callee).second && find(unit, callee->body, test, seen))
    return &root;
  for (const Node &child : root.children)
    if (const Node *found = find(unit, child, test, seen))
      return found;
  return nullptr;
}

} // namespace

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

bool isUsedByOtherUnit(const SourceFacts &sources, const Unit &unit, const Function &function) {
  return std::ranges::any_of(sources.units, [&](const Unit &other) {
    return other.file != unit.file && std::ranges::any_of(other.deviceNeeds, [&](const DeviceNeed &need) {
             return need.symbol.name == function.name && !need.isDefinedHere;
           });
  });
}

bool hasUnseenCallers(const SourceFacts &sources, const Unit &unit, const Function &function) {
  return function.isAddressTaken || isUsedByOtherUnit(sources, unit, function);
}

const Node *findThroughCalls(const Unit &unit, const Node &root, NodeTest test) {
  std::set<const Function *> seen;
  return find(unit, root, test, seen);
}

} // namespace culift
