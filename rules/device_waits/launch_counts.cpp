#include "rules/device_waits/launch_counts.h"

#include "code/call_graph.h"
#include "code/effects.h"
#include <algorithm>
#include <map>

#include "code/block_edits.h"
#include "program/link_graph.h"
#include <bit>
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

std::array<Count, 3> sidesOf(const Function &function, const Node &written) {
  const Node &node = resolved(function, written);
  if (node.type.isNumber() || node.value)
    return {constantOf(function, written), 1, 1};
  if (node.kind != Kind::Cast || node.children.size() > 3)
    return {};
  std::array<Count, 3> sides = {1, 1, 1};
  for (const auto &[axis, side] : llvm::enumerate(node.children))
    sides[axis] = constantOf(function, side);
  return sides;
}

Count volumeOf(const std::array<Count, 3> &sides) { return times(sides[0], times(sides[1], sides[2])); }

/// Which indices a sum of products, such as blockIdx.x * blockDim.x + threadIdx.x, tells apart.
struct Indices {
  bool thread = false;
  bool block = false;
  int axes = 0; ///< A bit for each.
};

std::optional<Indices> indicesIn(const Function &function, const Node &written, int depth = 0) {
  const Node &node = resolved(function, written);
  if (node.kind == Kind::Member && !node.children.empty() && !node.children[0].declaration)
    return Indices{node.children[0].text == "threadIdx", node.children[0].text == "blockIdx",
                   node.children[0].text.ends_with("Idx") ? 1 << std::string_view("xyz").find(node.text) % 3 : 0};
  if (node.value > 0)
    return Indices{};
  if (node.kind != Kind::Binary || (node.text != "+" && node.text != "*") || depth > kDeepestLookup)
    return std::nullopt;
  const std::optional<Indices> left = indicesIn(function, node.children[0], depth + 1);
  const std::optional<Indices> right = indicesIn(function, node.children[1], depth + 1);
  if (!left || !right)
    return std::nullopt;
  return Indices{left->thread || right->thread, left->block || right->block, left->axes | right->axes};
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
  if (!std::has_single_bit(static_cast<unsigned>(indices->axes)))
    return;
  const int axis = std::countr_zero(static_cast<unsigned>(indices->axes));
  Count &blocks = geometry.gridSides[axis], &threads = geometry.blockSides[axis];
  if (indices->thread && indices->block && times(blocks, threads).value_or(INT64_MAX) > *passing) {
    blocks = 1;
    threads = passing;
  } else if (indices->thread != indices->block) {
    atMost(indices->thread ? threads : blocks, *passing);
  }
}

bool mayLaunch(const Node &node) { return node.kind == Kind::Launch || node.kind == Kind::Call; }

/// A constant, or a parameter that every caller gives one.
Count largestValue(const SourceFacts &sources, const Unit &unit, const Function &function, const Node &written) {
  if (const Count constant = constantOf(function, written))
    return constant;
  const Variable *parameter = variableOf(function, resolved(function, written));
  const std::vector<CallSite> calls = callsOf(unit, function);
  if (!parameter || parameter->storage != Variable::Storage::Parameter || mayChange(function.body, *parameter) ||
      calls.empty() || hasUnseenCallers(sources, unit, function))
    return std::nullopt;
  Count largest = 0;
  for (const auto &[caller, path] : calls) {
    const size_t at = (parameter - function.parameters.data()) + (path.back()->kind == Kind::Launch ? 2 : 1);
    largest = larger(largest,
                     at < path.back()->children.size() ? constantOf(*caller, path.back()->children[at]) : std::nullopt);
  }
  return largest;
}

/// The most rounds of for (i = a; i < b; ++i). Any other loop may run for ever.
Count roundsOf(const SourceFacts &sources, const Unit &unit, const Function &function, const Node &loop) {
  const Node &test = loop.children[1], &step = loop.children[2];
  if (loop.text == "do" && test.value == 0)
    return 1;
  const Count stride = step.text == "++"   ? 1
                       : step.text == "+=" ? constantOf(function, step.children[1])
                                           : std::nullopt;
  if (loop.text != "for" || (test.text != "<" && test.text != "<=") || test.children.size() != 2 ||
      stride.value_or(0) <= 0)
    return std::nullopt;
  const Variable *counter = variableOf(function, withoutCasts(test.children[0]));
  if (!counter || !mentions(step, *counter) || mayChange(loop.children.back(), *counter))
    return std::nullopt;
  const Node *first =
      assignedBy(loop.children[0]) ? &loop.children[0].children.back() : initializerOf(function, *counter);
  const Count span = plus(largestValue(sources, unit, function, test.children[1]),
                          times(first ? constantOf(function, *first) : std::nullopt, -1));
  return span ? Count(std::max<int64_t>(0, *span + (test.text == "<=") + *stride - 1) / *stride) : std::nullopt;
}

/// Counts the launches that one thread makes, going through each function once.
class LaunchCounter {
public:
  LaunchCounter(const SourceFacts &sources, const Unit &unit) : sources_(sources), unit_(unit) {}

  /// `path` leads to a launch or a call in `function`.
  Count at(const Function &function, const NodePath &path) {
    const Function *callee = calleeOf(unit_, *path.back());
    Count count = path.back()->kind == Kind::Launch;
    if (path.back()->kind == Kind::Call && callee)
      count = in(*callee);
    for (const Node *node : path)
      if (node->kind == Kind::Loop && count != 0)
        count = times(count, roundsOf(sources_, unit_, function, *node));
    return count;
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

  const SourceFacts &sources_;
  const Unit &unit_;
  std::map<const Function *, Count> counts_;
};

Geometry geometryAt(const SourceFacts &sources, const Unit &unit, const Function &kernel,
                    std::vector<const Function *> &visiting) {
  const std::vector<CallSite> launches = callsOf(unit, kernel);
  if (launches.empty() || hasUnseenCallers(sources, unit, kernel))
    return {1, std::nullopt, std::nullopt, false, {}, {}};

  Geometry largest;
  visiting.push_back(&kernel);
  for (const auto &[caller, path] : launches) {
    const Node &launch = *path.back();
    if (launch.kind != Kind::Launch || launch.children.size() < 2 || launch.children[1].children.size() < 2)
      continue;
    const Node &grid = launch.children[1].children[0];
    const Node &block = launch.children[1].children[1];
    Geometry one = {1,
                    constantOf(*caller, grid),
                    constantOf(*caller, block),
                    isLinearSize(*caller, grid) && isLinearSize(*caller, block),
                    sidesOf(*caller, grid),
                    sidesOf(*caller, block)};
    if (caller->space == Function::Space::Kernel) {
      const bool isRecursive = llvm::is_contained(visiting, caller);
      const Geometry parent = isRecursive ? Geometry{} : geometryAt(sources, unit, *caller, visiting);
      if (withoutCasts(grid).text == "gridDim" && withoutCasts(block).text == "blockDim")
        one = parent;
      one.grids = reachOf(*caller, parent, path).total;
    }
    largest = {larger(largest.grids, one.grids),
               larger(largest.blocks, one.blocks),
               larger(largest.threads, one.threads),
               largest.isLinear && one.isLinear,
               largest.gridSides,
               largest.blockSides};
    for (size_t axis = 0; axis < 3; ++axis) {
      largest.gridSides[axis] = larger(largest.gridSides[axis], one.gridSides[axis]);
      largest.blockSides[axis] = larger(largest.blockSides[axis], one.blockSides[axis]);
    }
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
  // A side that is not known leaves the total unknown, which is said; it need not rule the fix out as well.
  return {times(left.grids, times(volumeOf(left.gridSides), volumeOf(left.blockSides))),
          left.blockSides[0] == 1 && left.blockSides[1].value_or(1) == 1 && left.blockSides[2].value_or(1) == 1};
}

Reach launchesOf(const SourceFacts &sources, const Unit &unit, const Function &kernel, const Geometry &geometry) {
  Reach all = {0, true};
  LaunchCounter counter(sources, unit);
  for (const NodePath &path : pathsTo(kernel.body, mayLaunch)) {
    if (const Count each = counter.at(kernel, path); each != 0) {
      const Reach reach = reachOf(kernel, geometry, path);
      all = {plus(all.total, times(reach.total, each)), all.isOnePerBlock && reach.isOnePerBlock};
    }
  }
  return all;
}

std::optional<std::vector<Edit>> raisePendingLimit(const Project &project, const Unit &unit, const Function &kernel,
                                                   int64_t count) {
  // Each pending launch reserves some kilobytes.
  constexpr int64_t kMostPending = 1 << 17;
  const std::vector<CallSite> launches = callsOf(unit, kernel);
  if (count > kMostPending || launches.empty() || hasUnseenCallers(project.sources, unit, kernel))
    return std::nullopt;
  const std::string call = fmt::format("cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, {});",
                                       llvm::alignTo(count + 1, kDefaultPendingLaunches / 2));
  std::set<Edit> edits;
  for (const auto &[caller, path] : launches) {
    if (caller == &kernel)
      continue;
    // Ahead of any loop, unless that loop goes through the devices.
    const auto standsBefore = [](const Node *node) {
      return node->kind == Kind::Loop &&
             !holds(*node, [](const Node &each) { return isToolkitCall(each, "cudaSetDevice"); });
    };
    size_t level = std::min<size_t>(llvm::find_if(path, standsBefore) - path.begin(), path.size() - 1);
    while (path[level - 1]->kind != Kind::Block)
      --level;
    if (caller->space != Function::Space::Host || !caller->span.contains(path[level]->site))
      return std::nullopt;
    edits.insert(insertBefore(project.files, path[level]->site, {call}));
  }
  return edits.empty() ? std::nullopt : std::optional(std::vector(edits.begin(), edits.end()));
}

Count pendingLaunchLimit(const Project &project, const Unit &user) {
  Count limit = kDefaultPendingLaunches;
  for (const Unit &unit : project.sources.units)
    for (const Reference &reference : unit.references)
      if (reference.name == "cudaLimitDevRuntimePendingLaunchCount" && reference.function >= 0 &&
          mayShareProgram(project, user, unit)) {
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
