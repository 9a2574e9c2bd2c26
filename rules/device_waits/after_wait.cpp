#include "rules/device_waits/after_wait.h"

#include "code/call_graph.h"
#include "code/effects.h"
#include "model/error.h"

#include <algorithm>
#include <set>

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

using Kind = Node::Kind;

/// A way out on failure, which may say so first.
bool onlyReports(const Node &handler) {
  return !holds(handler, [](const Node &node) {
    return assignedBy(node) || node.kind == Kind::Launch ||
           (node.kind == Kind::Call &&
            !llvm::is_contained({"printf", "cudaGetErrorString", "cudaGetErrorName", "__trap"}, node.text));
  });
}

} // namespace

llvm::Expected<std::vector<Stretch>> stretchesAfter(const Function &function, const CallStatement &statement) {
  if (!function.complete || function.hidesConstantUse)
    return failure("part of '{}' could not be read", function.name);
  if (holds(function.body, Kind::Label))
    return failure("'{}' uses goto", function.name);
  std::vector<Stretch> stretches;
  bool isShared = false;
  bool hasLeft = statement.node().kind == Kind::Return;
  if (statement.node().kind == Kind::Loop && !statement.isRemovable())
    return failure("the wait is inside a loop");
  for (size_t level = statement.path.size() - 1; level-- > 0;) {
    const Node &parent = *statement.path[level];
    if (parent.kind == Kind::Loop)
      return failure("the wait is inside a loop");
    if (parent.kind != Kind::Block && parent.kind != Kind::If)
      return failure("the wait is inside a switch or a lambda");
    isShared |= parent.kind == Kind::If;
    if (parent.kind != Kind::Block || hasLeft)
      continue;
    const std::span<const Node> rest(statement.path[level + 1] + 1, parent.children.data() + parent.children.size());
    stretches.push_back({&parent, rest, isShared});
    hasLeft = std::ranges::any_of(rest, alwaysLeaves);
  }
  return stretches;
}

bool ignoresChildren(const Node &statement) {
  if (statement.kind == Kind::Empty || isBarrier(statement))
    return true;
  if (statement.kind == Kind::Return)
    return statement.children.empty() || testsStatus(statement.children[0]);
  if (statement.kind == Kind::If && isWrittenOut(statement))
    return statement.children.size() == 2 && testsStatus(statement.children[0]) && onlyReports(statement.children[1]);
  const std::vector<NodePath> calls = pathsTo(statement, [](const Node &node) {
    return node.kind == Kind::Call &&
           llvm::is_contained({"cudaStreamDestroy", "cudaEventDestroy", "cudaGetLastError", "cudaPeekAtLastError"},
                              node.text);
  });
  if (calls.size() != 1)
    return false;
  const CallStatement::Use use = useOf(statement, *calls.front().back());
  return use == CallStatement::Use::Ignored || use == CallStatement::Use::Checked;
}

bool ignoresChildren(std::span<const Stretch> stretches) {
  return std::ranges::all_of(stretches, [](const Stretch &stretch) {
    return std::ranges::all_of(stretch.statements, [](const Node &statement) { return ignoresChildren(statement); });
  });
}

bool isBarrier(const Node &node) { return isToolkitCall(node, "__syncthreads"); }

const Node *findCooperation(const Unit &unit, const Node &root) {
  const auto cooperates = [](const Node &node) {
    const llvm::StringRef name = node.text;
    return node.kind == Kind::Assembly || (node.kind == Kind::Call && !node.declaration &&
                                           (behaviourOf(node) == Behaviour::Cooperates || lastName(name) == "sync" ||
                                            name.starts_with("cub::") || name.starts_with("cooperative_groups::")));
  };
  return findThroughCalls(unit, root, cooperates);
}

const Node *findCallThatKnowsItsThread(const Unit &unit, const Node &root) {
  const auto knows = [&](const Node &node) {
    const Function *callee = node.kind == Kind::Call ? calleeOf(unit, node) : nullptr;
    if (!callee)
      return node.kind == Kind::Call && node.declaration;
    return holds(callee->body, isGridVariable) ||
           llvm::is_contained(llvm::map_range(callee->locals, std::mem_fn(&Variable::storage)),
                              Variable::Storage::Shared);
  };
  return findThroughCalls(unit, root, knows);
}

} // namespace culift
