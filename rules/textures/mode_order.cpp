#include "rules/textures/mode_order.h"

#include "code/call_graph.h"
#include "code/call_statement.h"
#include "code/effects.h"
#include "code/syntax_queries.h"
#include "rules/textures/inventory.h"
#include "text/file_index.h"

#include <algorithm>
#include <map>

#include <llvm/ADT/StringRef.h>

namespace culift {
namespace {

using Kind = Node::Kind;

/// What a piece of code does first. After `Exit` some paths have left it, so a later bind proves nothing.
enum class Next { Neither, Exit, Bind, Launch };

bool mayLaunch(const Node &node) { return node.kind == Kind::Launch || behaviourOf(node) == Behaviour::Launches; }

/// `first`, and then `second`.
Next then(Next first, Next second) {
  if (first == Next::Exit)
    return second == Next::Launch ? second : first;
  return first == Next::Neither ? second : first;
}

bool isSettled(Next next) { return next == Next::Bind || next == Next::Launch; }

/// For code that may be skipped, or whose exits lead no further than to its own end.
Next without(Next outcome, Next next) { return next == outcome ? Next::Neither : next; }

class Lookahead {
public:
  /// Without a `texture`, as when the write goes through a parameter, any bind counts.
  Lookahead(const Project &project, const Unit &unit, Span texture, bool trustsLoops)
      : project_(project), unit_(unit), texture_(texture), trustsLoops_(trustsLoops) {}

  bool bindsAfter(const Function &function, const NodePath &path) {
    Next next = Next::Neither;
    for (size_t level = path.size() - 1; level-- > 0 && !isSettled(next);) {
      const Node &parent = *path[level];
      if (parent.kind == Kind::Block)
        next = then(next, firstOf({path[level + 1] + 1, parent.children.data() + parent.children.size()}));
      else if (parent.kind == Kind::Loop && firstIn(parent) == Next::Launch)
        next = Next::Launch;
    }
    if (isSettled(next))
      return next == Next::Bind;
    return bindsAfterCallsOf(function);
  }

private:
  bool bindsAfterCallsOf(const Function &function) {
    const auto [entry, isNew] = bindsAfterCalls_.try_emplace(&function, false);
    if (isNew) {
      const std::vector<CallSite> calls = callsOf(unit_, function);
      entry->second =
          !calls.empty() && !isNamedElsewhere(function) &&
          std::ranges::all_of(calls, [&](const CallSite &call) { return bindsAfter(*call.caller, call.path); });
    }
    return entry->second;
  }

  /// A recursive call is taken to launch.
  Next firstInBodyOf(const Function &function) {
    const auto [entry, isNew] = firstInBody_.try_emplace(&function, Next::Launch);
    if (isNew)
      entry->second = without(Next::Exit, firstIn(function.body));
    return entry->second;
  }

  bool isNamedElsewhere(const Function &function) const {
    return !function.isInternal && std::ranges::any_of(project_.sources.units, [&](const Unit &other) {
      return other.file != unit_.file && other.file != function.span.file &&
             indexOf(project_.files, other.file).mentions(lastName(function.name));
    });
  }

  /// Whether a call is handed a texture, but not ours.
  bool isAboutAnother(const Node &call) const {
    const auto isOurs = [&](const Node &node) { return node.kind == Kind::Name && node.declaration == texture_; };
    const auto isTexture = [&](const Node &node) {
      return node.kind == Kind::Name && std::ranges::any_of(unit_.variables, [&](const Variable &each) {
               return each.firstDeclaration == node.declaration && each.storage == Variable::Storage::Texture;
             });
    };
    return texture_ && holds(call, isTexture) && !holds(call, isOurs);
  }

  Next firstOf(std::span<const Node> nodes) {
    Next next = Next::Neither;
    for (const Node &node : nodes)
      if (!isSettled(next))
        next = then(next, firstIn(node));
    return next;
  }

  /// A way out after a failure is not followed.
  Next firstInBranches(const Node &choice) {
    Next taken = firstIn(choice.children[1]);
    if (testsStatus(choice.children[0]))
      taken = without(Next::Exit, taken);
    const Next other = choice.children.size() > 2 ? firstIn(choice.children[2]) : Next::Neither;
    return taken == other ? taken : std::max(without(Next::Bind, taken), without(Next::Bind, other));
  }

  /// All functions of the unit that lead to a kernel which reads a texture are among the facts. So only a call
  /// through a variable, such as a lambda, or one into another unit can launch unseen.
  bool isHarmlessHelper(const Node &call) const {
    const Node &callee = call.children.front();
    return callee.kind == Kind::Name && (callee.type.kind == Type::Kind::Function || !callee.declaration) &&
           std::ranges::none_of(unit_.functions, [&](const Function &each) {
             return isNamedElsewhere(each) && holds(each.body, mayLaunch) && call.declaration;
           });
  }

  Next firstInCall(const Node &call) {
    Next next = Next::Neither;
    if (const std::optional<Row> row = findTextureCall(call.text); row && (*row)["role"] == "bind") {
      next = Next::Bind;
    } else if (const Function *callee = calleeOf(unit_, call)) {
      if (isAboutAnother(call) && holds(callee->body, mayLaunch))
        return Next::Launch;
      next = firstInBodyOf(*callee);
    } else if (behaviourOf(call) == Behaviour::Unknown && !isHarmlessHelper(call)) {
      return Next::Launch;
    }
    return isAboutAnother(call) ? without(Next::Bind, next) : next;
  }

  Next firstIn(const Node &node) {
    if (mayLaunch(node))
      return Next::Launch;
    if (isChoice(node))
      return then(firstIn(node.children[0]), firstInBranches(node));
    const Next next = firstOf(node.children);
    if (node.kind == Kind::Loop && node.text != "do" && !trustsLoops_)
      return without(Next::Bind, next);
    if (node.kind == Kind::Return || node.kind == Kind::Jump)
      return then(next, Next::Exit);
    return node.kind == Kind::Call && !isSettled(next) ? then(next, firstInCall(node)) : next;
  }

  const Project &project_;
  const Unit &unit_;
  Span texture_;
  bool trustsLoops_; ///< To run at least once.
  std::map<const Function *, bool> bindsAfterCalls_;
  std::map<const Function *, Next> firstInBody_;
};

/// A constant is set-up for the loop that follows. A computed mode may differ from the one that is bound now.
bool assignsConstant(const NodePath &path) {
  const auto assignment = std::find_if(path.rbegin(), path.rend(), [](const Node *each) { return assignedBy(*each); });
  return assignment != path.rend() && !holds((*assignment)->children.back(), [](const Node &node) {
           return node.kind == Kind::Call || (node.declaration && !node.value);
         });
}

} // namespace

bool isBoundBeforeNextLaunch(const Project &project, const Unit &unit, const Reference &write) {
  if (write.function < 0)
    return false;
  const Function &function = unit.functions[write.function];
  const std::vector<NodePath> paths = pathsTo(function.body, [&](const Node &node) {
    return node.kind == Kind::Member && !node.children.empty() && node.site.contains(write.site) &&
           (write.kind == Reference::Kind::Variable || node.text == lastName(write.name));
  });
  return function.complete && !paths.empty() && std::ranges::all_of(paths, [&](const NodePath &path) {
           const Node *object = baseName(*path.back());
           const Span texture = object && !variableOf(function, *object) ? object->declaration : Span{};
           return Lookahead(project, unit, texture, assignsConstant(path)).bindsAfter(function, path);
         });
}

} // namespace culift
