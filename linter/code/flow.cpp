#include "code/flow.h"

#include "code/effects.h"

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

bool reaches(const FlowGraph &graph, FlowPoint from, FlowPoint to, std::span<const Node *const> stops) {
  std::vector<bool> entered(graph.successors.size());
  for (std::vector<FlowPoint> pending = {from}; !pending.empty();) {
    const FlowPoint start = pending.back();
    pending.pop_back();
    int end = INT32_MAX;
    for (const Node *stop : stops)
      if (stop->point.block == start.block && stop->point.step > start.step)
        end = std::min(end, stop->point.step);
    if (to.block == start.block && start.step < to.step && to.step <= end)
      return true;
    for (const int next : graph.successors[start.block])
      if (end == INT32_MAX && !entered[next]) {
        entered[next] = true;
        pending.push_back({next, -1});
      }
  }
  return false;
}

} // namespace

bool mayFollow(const Function &function, const Node &from, const Node &to, std::span<const Node *const> stops) {
  return !from.point || !to.point || reaches(function.flow, from.point, to.point, stops);
}

bool dominates(const Function &function, const Node &first, const Node &then) {
  return first.point && then.point && !reaches(function.flow, {function.flow.entry, -1}, then.point, {{&first}});
}

bool mayRunBetween(const Function &function, const Node &first, const Node &middle, const Node &last) {
  return mayFollow(function, first, middle) && mayFollow(function, middle, last, {{&first}});
}

bool isLiveAfter(const Function &function, const Node &node, const Variable &variable) {
  std::vector<const Node *> reads, overwrites;
  for (const NodePath &path : usesOf(function.body, variable)) {
    const Node &parent = *path[path.size() - 2];
    if (accessAt(path) == Access::Escape)
      return true;
    if (parent.text == "=" && assignedBy(parent) == path.back() && variable.type.hasConstructor == false)
      overwrites.push_back(&parent);
    else
      reads.push_back(path.back());
  }
  return llvm::any_of(reads, [&](const Node *read) { return mayFollow(function, node, *read, overwrites); });
}

} // namespace culift
