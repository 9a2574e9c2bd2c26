#include "rules/device_waits/wait_removal.h"

#include "code/block_edits.h"
#include "code/call_graph.h"
#include "knowledge/api.h"
#include "model/error.h"
#include "program/unit_headers.h"
#include "rules/device_waits/tail_launch.h"
#include "text/lines.h"
#include "text/tokens.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

using Kind = Node::Kind;
using Use = CallStatement::Use;

constexpr int kDeepestHelper = 6;
constexpr int kFewTailLaunches = 32;

std::string sketchFor(const Files &files, const Function &kernel, bool isLoop) {
  std::vector<std::string> parameters, arguments;
  for (const Variable &parameter : kernel.parameters) {
    parameters.push_back(declarationOf(parameter));
    arguments.push_back(parameter.name);
  }
  if (isLoop)
    return fmt::format("Keep the loop's state in global memory or in parameters, and make each round a launch:\n"
                       "  __global__ void {0}({1}) {{\n"
                       "    // Return if the loop is done. Otherwise launch this round's children, and then:\n"
                       "    {0}<<<1, 1, 0, cudaStreamTailLaunch>>>({2});\n"
                       "  }}",
                       lastName(kernel.name), llvm::join(parameters, ", "), llvm::join(arguments, ", "));
  return fmt::format("Save what is live in global memory, and move the code after the wait to a second kernel:\n"
                     "  __global__ void {0}({1}) {{ /* the code after the wait */ }}\n"
                     "Launch it from one thread of '{3}', in place of the wait:\n"
                     "  {0}<<<gridDim, blockDim, 0, cudaStreamTailLaunch>>>({2});",
                     continuationName(files, kernel), llvm::join(parameters, ", "), llvm::join(arguments, ", "),
                     kernel.name);
}

bool dependsOnNothing(const CallStatement &statement, std::span<const Stretch> after) {
  return statement.use != Use::Other && ignoresChildren(after);
}

/// The variables whose life ends after the wait. A destructor is code that follows it unseen.
std::vector<const Variable *> variablesAround(const Function &function, const NodePath &path) {
  std::vector<const Variable *> found;
  if (function.space != Function::Space::Kernel)
    llvm::append_range(found, llvm::make_pointer_range(function.parameters));
  for (const Node *scope : path)
    for (const Node &statement : scope->children)
      for (const Node &declared : statement.children)
        if (const Variable *local = declared.kind == Kind::Variable ? variableOf(function, declared) : nullptr;
            local && local->nameSpan < path.back()->site.atEnd())
          found.push_back(local);
  return found;
}

class WaitRemover {
public:
  explicit WaitRemover(const Project &project) : project_(project), files_(project.files) {}

  /// `path` leads to the wait, or to the call of a function that ends with it.
  llvm::Error remove(const Unit &unit, const Function &function, const NodePath &path, bool mustStay, int depth) {
    const CallStatement statement = statementOf(path);
    if (!handled_.insert(statement.node().site).second)
      return llvm::Error::success();
    for (const Variable *local : variablesAround(function, path)) {
      if (local->type.hasDestructor == true)
        return failure("the destructor of '{}' runs after the wait, and may need the children's results\nEnd its life "
                       "before the wait, or call that code yourself, and fix again.",
                       local->name);
      if (!local->type.hasDestructor)
        fix_.assume(fmt::format("'{}', whose type is not known, has no destructor that needs the children's results",
                                local->name));
    }
    if (function.space != Function::Space::Kernel)
      return removeFromHelper(function, statement, mustStay, depth);
    // What follows the first wait moves, so a second one in the same kernel is left to the next round.
    if (!kernels_.insert(function.span).second) {
      isFinished_ = false;
      return mustStay ? failure("'{}' waits more than once through a function that also launches", function.name)
                      : llvm::Error::success();
    }
    llvm::Error error = removeFromKernel({&unit, &function, statement, mustStay});
    if (!error)
      return error;
    const bool isLoop =
        std::ranges::any_of(path, [&](const Node *node) { return node->kind == Kind::Loop && isWrittenOut(*node); });
    return failure("{}\n{}", llvm::toString(std::move(error)), sketchFor(files_, function, isLoop));
  }

  Fix finish() && {
    if (isFinished_)
      llvm::append_range(fix_.edits, helperEdits_);
    fix_.summary = continuations_.empty()
                       ? "drop the wait: nothing depends on it, and a grid ends only when its children have"
                       : fmt::format("move the code after the wait to '{}', launched into cudaStreamTailLaunch",
                                     llvm::join(continuations_, "' and '"));

    return std::move(fix_);
  }

private:
  /// A status that was checked or kept becomes that of the last launch.
  llvm::Expected<Edit> dropped(const CallStatement &statement) const {
    if (statement.use != Use::Ignored && statement.node().site.contains(statement.call->span))
      return Edit{statement.call->span, "cudaGetLastError()"};
    if (const CallStatement idle = statement.withIdleBranches(); statement.isRemovable())
      return removeStatement(files_, idle.node(), idle.parent());
    return failure("a macro keeps the status of the wait");
  }

  /// Once its calls are gone, a function that only waits is of no use on the device.
  std::optional<Edit> retiredFromDevice(const Function &helper) const {
    if (helper.firstDeclaration != helper.nameSpan || helper.isMember || helper.kernels.empty())
      return std::nullopt;
    if (helper.space == Function::Space::Device)
      return Edit{removalOf(files_, helper.span), ""};
    const std::vector<Token> head =
        tokensIn(files_, Span::between(helper.span.file, helper.span.offset, helper.nameSpan.offset));
    const auto device = std::ranges::find(head, "__device__", &Token::text);
    return device == head.end() ? std::nullopt : std::optional(Edit{removalOf(files_, device->span), ""});
  }

  /// A function for both sides still has to wait on the host.
  llvm::Expected<Edit> droppedOnDevice(const Function &helper, const CallStatement &statement) const {
    llvm::Expected<Edit> edit = dropped(statement);
    if (!edit || helper.space != Function::Space::HostDevice)
      return edit;
    const Span whole = withSemicolon(files_, statement.node().site);
    if (statement.parent().kind != Kind::Block)
      return failure("the wait in '{}' is the whole branch of an 'if'", helper.name);
    const std::string_view indentation = indentationAt(files_, whole);
    std::string text = fmt::format("#ifndef __CUDA_ARCH__\n{}{}\n", indentation, files_.text(whole));
    if (!edit->text.empty())
      text += fmt::format(
          "#else\n{}{}\n", indentation,
          std::string(files_.text(whole)).replace(edit->span.offset - whole.offset, edit->span.length, edit->text));
    text += "#endif\n";
    const Span removed = removalOf(files_, whole);
    return Edit{removed, withLineEndingsAt(files_, whole, removed == wholeLines(files_, whole) ? text : "\n" + text)};
  }

  llvm::Error removeFromHelper(const Function &helper, const CallStatement &statement, bool mustStay, int depth) {
    llvm::Expected<std::vector<Stretch>> after = stretchesAfter(helper, statement);
    if (!after || !dependsOnNothing(statement, *after) || depth > kDeepestHelper) {
      const std::string reason =
          after ? fmt::format("'{}' goes on after the wait, and only a kernel can be cut in two", helper.name)
                : llvm::toString(after.takeError());
      return failure("{}\nMove the wait into the kernel that calls '{}', and fix again.", reason, helper.name);
    }
    const bool onlyWaits = !mustStay && statement.path.size() == 2 && &statement.node() == helper.body.children.data();
    if (const std::optional<Edit> retirement = onlyWaits ? retiredFromDevice(helper) : std::nullopt) {
      helperEdits_.push_back(*retirement);
    } else if (!mustStay) {
      llvm::Expected<Edit> edit = droppedOnDevice(helper, statement);
      if (!edit)
        return edit.takeError();
      helperEdits_.push_back(std::move(*edit));
    }
    return removeFromCallers(helper, !onlyWaits, depth);
  }

  llvm::Error removeFromCallers(const Function &helper, bool mustStay, int depth) {
    if (helper.isAddressTaken)
      return failure("'{}' may be called through a pointer, where what follows the call is not known\nMove the wait "
                     "into the kernels that call it, and fix again.",
                     helper.name);
    bool isCalled = false;
    for (const Unit &unit : project_.sources.units) {
      const auto same = std::ranges::find(unit.functions, helper.span, &Function::span);
      if (same == unit.functions.end()) {
        if (std::ranges::any_of(unit.deviceNeeds,
                                [&](const DeviceNeed &need) { return need.symbol.name == helper.name; }))
          return failure("'{}' is called from {}, where what follows the call is not known", helper.name,
                         unit.file.shown());
        continue;
      }
      for (const auto &[caller, path] : callsOf(unit, *same)) {
        if (caller->space == Function::Space::Host)
          continue;
        isCalled = true;
        if (llvm::Error error = remove(unit, *caller, path, mustStay, depth + 1))
          return error;
      }
    }
    if (!isCalled && !helper.kernels.empty())
      return failure("the callers of '{}' are not known, and may depend on the wait", helper.name);
    if (!isCalled)
      fix_.assume(fmt::format("no kernel outside this project calls '{}'", helper.name));
    return llvm::Error::success();
  }

  /// A wait kept the number of pending launches down. Past the limit launches fail, and the host sees success.
  llvm::Error checkLaunchCount(const Wait &wait, const Geometry &geometry, std::optional<Reach> tails) {
    Reach all = launchesOf(project_.sources, *wait.unit, *wait.kernel, geometry);
    const Count least = all.total;
    if (tails)
      all = {all.total && tails->total ? Count(*all.total + *tails->total) : std::nullopt,
             all.isOnePerBlock && tails->isOnePerBlock};
    const Count limit = pendingLaunchLimit(project_, *wait.unit);
    if (const Count known = all.total ? all.total : least; limit && known > limit) {
      const std::optional<std::vector<Edit>> raised =
          all.total ? raisePendingLimit(project_, *wait.unit, *wait.kernel, *known) : std::nullopt;
      if (!raised)
        return failure("'{}' would have {} launches pending, and the limit is {}; raise "
                       "cudaLimitDevRuntimePendingLaunchCount, or launch from fewer threads",
                       wait.kernel->name, *known, *limit);
      llvm::append_range(fix_.edits, *raised);
      fix_.assume(kRoomForLaunches);
    }
    if (!all.total && tails && !all.isOnePerBlock)
      return failure("an unknown number of threads launch from '{}', so the limit on pending launches may be passed",
                     wait.kernel->name);
    const auto isRecursion = [&](const Node &node) {
      return node.kind == Kind::Launch && refersTo(node, *wait.kernel);
    };
    if (!all.total || !limit || holds(wait.kernel->body, isRecursion))
      fix_.assume("the launches pending at once stay within cudaLimitDevRuntimePendingLaunchCount");
    return llvm::Error::success();
  }

  llvm::Error drop(const Wait &wait) {
    if (llvm::Error error =
            checkLaunchCount(wait, geometryOf(project_.sources, *wait.unit, *wait.kernel), std::nullopt))
      return error;
    if (wait.mustStay)
      return llvm::Error::success();
    llvm::Expected<Edit> edit = dropped(wait.statement);
    if (!edit)
      return edit.takeError();
    fix_.edits.push_back(std::move(*edit));
    return llvm::Error::success();
  }

  llvm::Error removeFromKernel(const Wait &wait) {
    llvm::Expected<std::vector<Stretch>> after = stretchesAfter(*wait.kernel, wait.statement);
    if (!after)
      return after.takeError();
    if (dependsOnNothing(wait.statement, *after))
      return drop(wait);

    const Version tailLaunchSince = *findApi("cudaDeviceSynchronize")->removed;
    if (project_.settings.to < tailLaunchSince)
      return failure("tail launches need CUDA {}", tailLaunchSince.str());
    llvm::Expected<Split> split = planSplit(project_, wait, std::move(*after));
    if (!split)
      return split.takeError();
    const Reach tails = split->resumption == Resumption::WholeGrid
                            ? Reach{split->geometry.grids, true}
                            : reachOf(*wait.kernel, split->geometry, wait.statement.path);
    if (llvm::Error error = checkLaunchCount(wait, split->geometry, tails))
      return error;
    llvm::Expected<std::vector<Edit>> edits = tailLaunchEdits(files_, wait, *split);
    if (!edits)
      return edits.takeError();
    llvm::append_range(fix_.edits, *edits);
    continuations_.push_back(continuationName(files_, *wait.kernel));
    fix_.assume(fmt::format("CUDA {} or later builds it", tailLaunchSince.str()))
        .assume("the launches succeed")
        .assume("no running thread waits for the moved code");
    if (tails.total.value_or(INT64_MAX) > kFewTailLaunches && split->resumption == Resumption::EachThread)
      fix_.assume("a tail launch from each waiting thread, which run one after another, is fast enough");
    return llvm::Error::success();
  }

  const Project &project_;
  const Files &files_;
  Fix fix_;
  std::vector<Edit> helperEdits_; ///< Made only with the last call that relies on the helper's wait.
  bool isFinished_ = true;
  std::set<Span> handled_, kernels_;
  std::vector<std::string> continuations_;
};

} // namespace

llvm::Expected<Fix> removeWait(const Project &project, const std::vector<WaitUse> &uses) {
  WaitRemover remover(project);
  for (const auto &[unit, reference] : uses) {
    const Function *function = reference->function < 0 ? nullptr : &unit->functions[reference->function];
    const std::vector<NodePath> paths = function ? pathsToCall(*function, *reference) : std::vector<NodePath>();
    if (paths.empty())
      return failure("the code around the wait could not be read\nMove what follows it to a kernel launched into "
                     "cudaStreamTailLaunch.");
    for (const NodePath &path : paths)
      if (llvm::Error error = remover.remove(*unit, *function, path, false, 0))
        return error;
  }
  return std::move(remover).finish();
}

} // namespace culift
