// A kernel can resume after its children in two ways. If all that the rest of it needs can be worked out again, one
// thread launches the whole grid anew: barriers keep working, and it costs one launch. Otherwise each waiting thread
// launches a copy of itself with its own values, which is right only for code that works alone.
#include "rules/device_waits/kernel_split.h"

#include "code/effects.h"
#include "model/error.h"

#include <algorithm>

#include "code/call_graph.h"
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

using Kind = Node::Kind;

/// Clean-up straight after the wait stays where it is.
void skipCleanUp(Stretch &stretch) {
  while (!stretch.statements.empty() && stretch.statements.front().kind != Kind::Return &&
         ignoresChildren(stretch.statements.front()))
    stretch.statements = stretch.statements.subspan(1);
}

/// A stream may be destroyed while its work is pending, so the parent can do it at once.
void keepDestruction(const Wait &wait, Split &split) {
  if (split.stretches.empty() || split.stretches.front().block != &wait.statement.parent())
    return;
  const auto destroysEarlierHandle = [&](const Node &node) {
    return node.kind == Kind::Call && (node.text == "cudaStreamDestroy" || node.text == "cudaEventDestroy") &&
           node.children.size() == 2 && node.children[1].declaration &&
           node.children[1].declaration < wait.statement.node().site;
  };
  for (const Node &statement : split.stretches.front().statements)
    if (ignoresChildren(statement) && holds(statement, destroysEarlierHandle))
      split.kept.push_back(&statement);
}

/// Whether a thread can return from `statement` although no launch failed.
bool mayReturn(const Node &statement) {
  if (statement.kind == Kind::If && testsStatus(statement.children[0]))
    return false;
  return statement.kind == Kind::Return || std::ranges::any_of(statement.children, mayReturn);
}

bool isRepeatableGuard(const Function &kernel, const Node &statement) {
  return statement.kind == Kind::If && statement.children.size() == 2 && isWrittenOut(statement) &&
         canBeRecomputed(kernel, statement.children[0]) && alwaysLeaves(statement.children[1]) &&
         isFreeOfEffects(statement.children[1]);
}

llvm::Expected<Split> planWholeGrid(const Wait &wait, Split split) {
  const Node &body = wait.kernel->body;
  const Node *top = wait.statement.path[1];
  if (split.movesWait || split.stretches.empty() || split.stretches.back().block != &body ||
      !ignoresChildren(std::span(split.stretches).first(split.stretches.size() - 1)))
    return failure("code follows the wait inside a branch");
  for (const Node *statement = body.children.data(); statement <= top; ++statement) {
    if (statement != top && isRepeatableGuard(*wait.kernel, *statement))
      split.guards.push_back(statement);
    else if (mayReturn(*statement) && (statement != &wait.statement.node() || !wait.statement.isRemovable()))
      return failure("some threads return before the wait");
  }
  split.resumption = Resumption::WholeGrid;
  split.stretches = {split.stretches.back()};
  skipCleanUp(split.stretches.front());
  if (llvm::Error error = liveValues(*wait.kernel, *wait.statement.call, movedStatements(wait, split), split.resumption)
                              .moveInto(split.live))
    return error;
  return split;
}

llvm::Expected<Split> planEachThread(const Wait &wait, Split split) {
  while (!split.stretches.empty() && ignoresChildren(std::span(split.stretches).last(1)))
    split.stretches.pop_back();
  if (!split.movesWait && !split.stretches.empty() && split.stretches.front().block == &wait.statement.parent() &&
      (split.stretches.front().statements.empty() || !isBarrier(split.stretches.front().statements.front())))
    skipCleanUp(split.stretches.front());
  keepDestruction(wait, split);
  const std::vector<const Node *> moved = movedStatements(wait, split);
  if (llvm::Error error = liveValues(*wait.kernel, *wait.statement.call, moved, split.resumption).moveInto(split.live))
    return error;
  if (split.geometry.isOneThread())
    return split;
  for (const Node *statement : moved) {
    if (const Node *call = findCooperation(*wait.unit, *statement); call && split.geometry.threads != 1)
      return failure("threads work together after the wait{}, and they carry values of their own across it",
                     call->text.empty() ? "" : fmt::format(", through '{}'", call->text));
    if (const Node *call = findCallThatKnowsItsThread(*wait.unit, *statement))
      return failure("'{}' is called after the wait and may depend on the thread that calls it", call->text);
  }
  const auto isShared = [&](const Variable &local) {
    return local.storage == Variable::Storage::Shared &&
           std::ranges::any_of(moved, [&](const Node *statement) { return mentions(*statement, local); });
  };
  if (split.geometry.threads != 1 && std::ranges::any_of(wait.kernel->locals, isShared))
    return failure("threads use shared memory after the wait, and they carry values of their own across it");
  return split;
}

/// Blocks that were nested become one, where a name can be declared only once.
llvm::Error checkNames(const Wait &wait, const Split &split) {
  std::set<std::string_view> names;
  std::vector<std::string_view> declared;
  for (const Variable *variable : llvm::concat<const Variable *const>(split.live.passed, split.live.redeclared))
    declared.emplace_back(lastName(variable->name));
  for (const Node *statement : movedStatements(wait, split)) {
    if (statement->kind == Kind::Declaration)
      for (const Node &variable : statement->children)
        declared.emplace_back(variable.text);
    for (const Variable &local : wait.kernel->locals)
      if (local.storage == Variable::Storage::Shared && local.isExtern && mentions(*statement, local))
        return failure("the dynamic shared memory '{}' is used after the wait", local.name);
  }
  for (const std::string_view name : declared)
    if (!names.insert(name).second)
      return failure("two variables named '{}' are used after the wait", name);
  return llvm::Error::success();
}

/// A second kernel has shared memory of its own, and no dynamic part of it at all.
llvm::Error checkSharedMemoryElsewhere(const Wait &wait, const Split &split) {
  const std::vector<const Node *> moved = movedStatements(wait, split);
  const auto check = [&](const Variable &variable, bool isOfHelper) -> llvm::Error {
    const auto uses = [&](const Node &root) {
      return findThroughCalls(*wait.unit, root, [&](const Node &node) {
        return node.kind == Kind::Name && node.declaration == variable.firstDeclaration;
      });
    };
    if (variable.storage != Variable::Storage::Shared || llvm::none_of(llvm::make_pointee_range(moved), uses))
      return llvm::Error::success();
    const bool isUsedBefore = holds(wait.kernel->body, [&](const Node &node) {
      return (node.kind == Kind::Call || node.kind == Kind::Name) && node.site < wait.statement.node().site &&
             uses(node);
    });
    if (variable.isExtern || isUsedBefore)
      return failure("the {}shared memory '{}'{} is used after the wait", variable.isExtern ? "dynamic " : "",
                     lastName(variable.name), isOfHelper ? " of a helper" : "");
    return llvm::Error::success();
  };
  for (const Variable &variable : wait.unit->variables)
    if (llvm::Error error = check(variable, false))
      return error;
  for (const Function &helper : wait.unit->functions)
    for (const Variable &local : helper.span == wait.kernel->span ? std::span<const Variable>() : helper.locals)
      if (llvm::Error error = check(local, true))
        return error;
  return llvm::Error::success();
}

llvm::Expected<Split> planEither(const Wait &wait, const Split &split) {
  if (split.geometry.isOneThread())
    return planEachThread(wait, split);
  if (std::optional<Split> whole = llvm::expectedToOptional(planWholeGrid(wait, split)))
    return std::move(*whole);
  return planEachThread(wait, split);
}

} // namespace

std::vector<const Node *> movedStatements(const Wait &wait, const Split &split) {
  std::vector<const Node *> moved = split.guards;
  if (split.movesWait)
    moved.push_back(&wait.statement.node());
  for (const Stretch &stretch : split.stretches)
    for (const Node &statement : stretch.statements)
      if (!llvm::is_contained(split.kept, &statement))
        moved.push_back(&statement);
  return moved;
}

llvm::Expected<Split> planSplit(const Project &project, const Wait &wait, std::vector<Stretch> after) {
  const CallStatement &statement = wait.statement;
  const bool canStay = statement.isRemovable() || (wait.mustStay && statement.use == CallStatement::Use::Stored);
  const Node &head = statement.node().kind == Kind::If ? statement.node().children[0] : statement.node();
  if (!canStay && (wait.mustStay || holds(head, Kind::Launch) ||
                   !statement.node().site.contains(statement.call->span) || !isWrittenOut(statement.node())))
    return failure("the statement that waits does other work too");

  llvm::Expected<Split> split = planEither(wait, {.geometry = geometryOf(project.sources, *wait.unit, *wait.kernel),
                                                  .stretches = std::move(after),
                                                  .movesWait = !canStay});
  if (!split)
    return split;
  if (llvm::Error error = checkNames(wait, *split))
    return error;
  if (llvm::Error error = checkSharedMemoryElsewhere(wait, *split))
    return error;
  return split;
}

} // namespace culift
