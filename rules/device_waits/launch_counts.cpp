#include "rules/device_waits/launch_counts.h"

#include "code/call_graph.h"
#include "code/effects.h"
#include <algorithm>
#include <map>

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace culift {
namespace {

using Kind = Node::Kind;

/// The default of cudaLimitDevRuntimePendingLaunchCount.
constexpr int64_t kDefaultPendingLaunches = 2048;
constexpr int kDeepestLookup = 8;

Count times(Count a, Count b) {
  int64_t product = 0;
  return a && b && !llvm::MulOverflow(*a, *b, product) ? Count(product) : std::nullopt;
}
Count plus(Count a, Count b) {
  int64_t sum = 0;
  return a && b && !llvm::AddOverflow(*a, *b, sum) ? Count(sum) : std::nullopt;
}
Count larger(Count a, Count b) { return a && b ? Count(std::max(*a, *b)) : std::nullopt; }

/// The expression that `node` stands for, through casts and through locals that keep their first value.
const Node &resolved(const Function &function, const Node &node, int depth = 0) {
  const Node &plain = withoutCasts(node);
  const Variable *variable = variableOf(function, plain);
  const Node *value = variable && depth < kDeepestLookup && !mayChange(function.body, *variable)
                          ? initializerOf(function, *variable)
                          : nullptr;
  return value ? resolved(function, *value, depth + 1) : plain;
}

/// An integer, or the product of a dim3's sides.
Count constantOf(const Function &function, const Node &written, int depth = 0) {
  const Node &node = resolved(function, written);
  if (written.value || node.value || depth > kDeepestLookup)
    return written.value ? written.value : node.value;
  if (node.kind == Kind::Cast) {
    Count product = 1;
    for (const Node &side : node.children)
      product = times(product, constantOf(function, side, depth + 1));
    return product;
  }
  if (node.kind != Kind::Binary)
    return std::nullopt;
  const Count left = constantOf(function, node.children[0], depth + 1);
  const Count right = constantOf(function, node.children[1], depth + 1);
  if (node.text == "*")
    return times(left, right);
  if (node.text == "+" || node.text == "-")
    return plus(left, times(right, node.text == "+" ? 1 : -1));
  return node.text == "/" && left && right > 0 ? Count(*left / *right) : std::nullopt;
}

bool isLinearSize(const Function &function, const Node &written) {
  const Node &node = resolved(function, written);
  if (node.kind == Kind::Cast)
    return std::all_of(node.children.begin() + !node.children.empty(), node.children.end(),
                       [](const Node &side) { return side.value == 1; });
  return node.type.isNumber();
}

/// Which indices a sum of products, such as blockIdx.x * blockDim.x + threadIdx.x, tells apart.
struct Indices {
  bool thread = false;
  bool block = false;
};

std::optional<Indices> indicesIn(const Function &function, const Node &written, int depth = 0) {
  const Node &node = resolved(function, written);
  if (node.kind == Kind::Member && !node.children.empty() && !node.children[0].declaration)
    return Indices{node.text == "x" && node.children[0].text == "threadIdx",
                   node.text == "x" && node.children[0].text == "blockIdx"};
  if (node.value > 0)
    return Indices{};
  if (node.kind != Kind::Binary || (node.text != "+" && node.text != "*") || depth > kDeepestLookup)
    return std::nullopt;
  const std::optional<Indices> left = indicesIn(function, node.children[0], depth + 1);
  const std::optional<Indices> right = indicesIn(function, node.children[1], depth + 1);
  if (!left || !right)
    return std::nullopt;
  return Indices{left->thread || right->thread, left->block || right->block};
}

/// Narrows `geometry` to the threads for which `condition` has the value `outcome`.
void narrow(const Function &function, const Node &written, bool outcome, Geometry &geometry) {
  const Node &condition = resolved(function, written);
  if (condition.kind == Kind::Unary && condition.text == "!")
    return narrow(function, condition.children[0], !outcome, geometry);
  if (condition.kind == Kind::Binary && condition.text == (outcome ? "&&" : "||")) {
    for (const Node &operand : condition.children)
      narrow(function, operand, outcome, geometry);
    return;
  }
  const Node *index = &condition;
  Count passing = outcome ? std::nullopt : Count(1);
  if (condition.kind == Kind::Binary && condition.text != "+") {
    const bool isReversed = condition.children[0].value && (condition.text == "==" || condition.text == "!=");
    index = &condition.children[isReversed ? 1 : 0];
    const Count bound = constantOf(function, condition.children[1]);
    passing = std::nullopt;
    if (condition.text == (outcome ? "==" : "!="))
      passing = 1;
    else if (condition.text == (outcome ? "<" : ">="))
      passing = bound;
    else if (condition.text == ">" && !outcome)
      passing = plus(bound, 1);
  }
  const std::optional<Indices> indices = indicesIn(function, *index);
  if (!passing || !indices)
    return;
  const auto atMost = [](Count &count, int64_t bound) { count = std::min(count.value_or(bound), bound); };
  if (indices->thread && indices->block && times(geometry.blocks, geometry.threads).value_or(INT64_MAX) > *passing) {
    geometry.blocks = 1;
    geometry.threads = passing;
  } else if (indices->thread != indices->block) {
    atMost(indices->thread ? geometry.threads : geometry.blocks, *passing);
  }
}

bool mayLaunch(const Node &node) { return node.kind == Kind::Launch || node.kind == Kind::Call; }

/// The number of rounds of for (i = a; i < b; ++i), else 1.
int64_t roundsOf(const Function &function, const Node &loop) {
  const Node &test = loop.children[1];
  if (loop.text != "for" || test.text != "<" || loop.children[2].text != "++" || test.children.size() != 2)
    return 1;
  const Variable *counter = variableOf(function, withoutCasts(test.children[0]));
  const Node *first = counter ? initializerOf(function, *counter) : nullptr;
  return std::max<int64_t>(
      1, plus(constantOf(function, test.children[1]), times(first ? first->value : 0, -1)).value_or(1));
}

/// Counts the launches that one thread makes, going through each function once.
class LaunchCounter {
public:
  explicit LaunchCounter(const Unit &unit) : unit_(unit) {}

  /// `path` leads to a launch or a call in `function`.
  Count at(const Function &function, const NodePath &path) {
    const Function *callee = calleeOf(unit_, *path.back());
    Count count = path.back()->kind == Kind::Launch;
    if (path.back()->kind == Kind::Call && callee)
      count = in(*callee);
    for (const Node *node : path)
      if (node->kind == Kind::Loop)
        count = times(count, roundsOf(function, *node));
    return count.value_or(INT32_MAX);
  }

private:
  /// A recursive call finds the 0 that is entered first.
  Count in(const Function &function) {
    const auto [entry, isNew] = counts_.try_emplace(&function, 0);
    if (isNew) {
      Count count = 0;
      for (const NodePath &path : pathsTo(function.body, mayLaunch))
        count = plus(count, at(function, path));
      entry->second = count;
    }
    return entry->second;
  }

  const Unit &unit_;
  std::map<const Function *, Count> counts_;
};

Geometry geometryAt(const SourceFacts &sources, const Unit &unit, const Function &kernel,
                    std::vector<const Function *> &visiting) {
  const std::vector<CallSite> launches = callsOf(unit, kernel);
  if (launches.empty() || hasUnseenCallers(sources, unit, kernel))
    return {1, std::nullopt, std::nullopt, false};

  Geometry largest;
  visiting.push_back(&kernel);
  for (const auto &[caller, path] : launches) {
    const Node &launch = *path.back();
    if (launch.kind != Kind::Launch || launch.children.size() < 2 || launch.children[1].children.size() < 2)
      continue;
    const Node &grid = launch.children[1].children[0];
    const Node &block = launch.children[1].children[1];
    Geometry one = {1, constantOf(*caller, grid), constantOf(*caller, block),
                    isLinearSize(*caller, grid) && isLinearSize(*caller, block)};
    if (caller->space == Function::Space::Kernel) {
      const bool isRecursive = llvm::is_contained(visiting, caller);
      const Geometry parent = isRecursive ? Geometry{} : geometryAt(sources, unit, *caller, visiting);
      if (withoutCasts(grid).text == "gridDim" && withoutCasts(block).text == "blockDim")
        one = parent;
      one.grids = reachOf(*caller, parent, path).total;
    }
    largest = {larger(largest.grids, one.grids), larger(largest.blocks, one.blocks),
               larger(largest.threads, one.threads), largest.isLinear && one.isLinear};
  }
  visiting.pop_back();
  return largest;
}

} // namespace

Geometry geometryOf(const SourceFacts &sources, const Unit &unit, const Function &kernel) {
  std::vector<const Function *> visiting;
  return geometryAt(sources, unit, kernel, visiting);
}

Reach reachOf(const Function &kernel, const Geometry &geometry, const NodePath &path) {
  Geometry left = geometry;
  for (size_t level = 0; level + 1 < path.size(); ++level) {
    const Node &parent = *path[level];
    const Node *next = path[level + 1];
    if (parent.kind == Kind::If && next != parent.children.data())
      narrow(kernel, parent.children[0], next == &parent.children[1], left);
    for (const Node *before = parent.children.data(); parent.kind == Kind::Block && before != next; ++before)
      if (before->kind == Kind::If && alwaysLeaves(before->children[1]))
        narrow(kernel, before->children[0], false, left);
  }
  return {times(left.grids, times(left.blocks, left.threads)), left.threads == 1};
}

Reach launchesOf(const Unit &unit, const Function &kernel, const Geometry &geometry) {
  Reach all = {0, true};
  LaunchCounter counter(unit);
  for (const NodePath &path : pathsTo(kernel.body, mayLaunch)) {
    if (const Count each = counter.at(kernel, path); each > 0) {
      const Reach reach = reachOf(kernel, geometry, path);
      all = {plus(all.total, times(reach.total, each)), all.isOnePerBlock && reach.isOnePerBlock};
    }
  }
  return all;
}

Count pendingLaunchLimit(const SourceFacts &sources) {
  Count limit = kDefaultPendingLaunches;
  for (const Unit &unit : sources.units)
    for (const Reference &reference : unit.references)
      if (reference.name == "cudaLimitDevRuntimePendingLaunchCount" && reference.function >= 0) {
        const Function &function = unit.functions[reference.function];
        function.body.walk([&](const Node &node) {
          if (isToolkitCall(node, "cudaDeviceSetLimit") && node.children.size() == 3 &&
              node.children[1].text == reference.name)
            limit = larger(limit, constantOf(function, node.children[2]));
        });
      }
  return limit;
}

} // namespace culift
