#include "rules/device_waits/live_values.h"

#include "code/effects.h"
#include "code/flow.h"
#include "model/error.h"

#include <algorithm>
#include <set>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace culift {
namespace {

using Kind = Node::Kind;
using Storage = Variable::Storage;

/// `settled` holds the locals that were looked at, so that each is followed once.
bool isRecomputable(const Function &kernel, const Node &node, std::set<const Variable *> &settled) {
  if (node.value && !holds(node, Kind::Name))
    return true;
  if (const Variable *variable = variableOf(kernel, node)) {
    if (!settled.insert(variable).second)
      return true;
    if (mayChange(kernel.body, *variable) || variable->type.isReference)
      return false;
    const Node *value = initializerOf(kernel, *variable);
    return variable->storage == Storage::Parameter ||
           (variable->storage == Storage::Automatic && value && isRecomputable(kernel, *value, settled));
  }
  // A child may have written to any memory, so nothing may be read from it.
  if (node.kind == Kind::Name)
    return node.value || !node.declaration || llvm::is_contained(kernel.templateParameters, node.text);
  if (node.kind == Kind::Unary && node.text == "&" && node.children[0].kind == Kind::Subscript)
    return std::ranges::all_of(node.children[0].children,
                               [&](const Node &each) { return isRecomputable(kernel, each, settled); });
  const bool reads = node.kind == Kind::Subscript || (node.kind == Kind::Unary && node.text == "*") ||
                     (node.kind == Kind::Member && node.children[0].type.kind != Type::Kind::Record &&
                      !isGridVariable(node.children[0]));
  const bool constructs = node.kind == Kind::Cast && node.type.hasConstructor == true;
  return !reads && !constructs && node.kind != Kind::Other && isFreeOfEffects(node) &&
         std::ranges::all_of(node.children, [&](const Node &each) { return isRecomputable(kernel, each, settled); });
}

/// Whether any value that the variable is given may be the address of local or shared memory.
bool mayPointIntoThread(const Function &kernel, const Variable &variable, std::set<const Variable *> &seen) {
  if (!seen.insert(&variable).second)
    return false;
  const std::function<bool(const Node &)> isLocalAddress = [&](const Node &node) {
    if (node.kind == Kind::Unary && node.text == "&") {
      const Node *name = baseName(node.children[0]);
      const Variable *owner = name ? variableOf(kernel, *name) : nullptr;
      return owner &&
             (name == node.children.data() || !owner->type.isPointer() || mayPointIntoThread(kernel, *owner, seen));
    }
    if (node.kind == Kind::Subscript && !node.type.isPointer() && !node.type.isArray())
      return false;
    const Variable *source = variableOf(kernel, node);
    if (source && node.kind == Kind::Name)
      return source->type.isArray() || mayPointIntoThread(kernel, *source, seen);
    return std::ranges::any_of(node.children, isLocalAddress);
  };
  return holds(kernel.body, [&](const Node &node) {
    const Node *target = node.kind == Kind::Variable ? &node : assignedBy(node);
    if (!target || node.children.empty() ||
        (variable.type.isPointer() && target->kind != Kind::Name && target != &node))
      return false;
    const Node *name = target == &node ? target : baseName(*target);
    const bool holdsAddress =
        variable.type.isPointer() || target->type.isPointer() || node.children.back().kind == Kind::Other;
    return name && name->declaration == variable.firstDeclaration && holdsAddress &&
           isLocalAddress(node.children.back());
  });
}

class Liveness {
public:
  Liveness(const Function &kernel, const Node &wait, const std::vector<const Node *> &moved, Resumption resumption)
      : kernel_(kernel), wait_(wait), moved_(moved), resumption_(resumption) {}

  llvm::Error need(const Node &root) {
    for (const NodePath &path : pathsTo(root, [](const Node &node) { return node.kind == Kind::Name; }))
      if (const Variable *variable = variableOf(kernel_, *path.back()); variable && seen_.insert(variable).second)
        if (llvm::Error error = place(*variable))
          return error;
    return llvm::Error::success();
  }

  LiveValues take() {
    for (auto *list : {&live_.passed, &live_.redeclared})
      std::ranges::stable_sort(*list, {}, [](const Variable *each) { return each->nameSpan; });
    return std::move(live_);
  }

private:
  bool isMoved(Span span) const {
    return std::ranges::any_of(moved_, [&](const Node *statement) { return statement->site.contains(span); });
  }

  bool isDeclaredInMovedCode(const Variable &variable) const {
    return std::ranges::any_of(moved_, [&](const Node *statement) {
      return holds(*statement, [&](const Node &node) {
        return node.kind == Kind::Variable && node.declaration == variable.firstDeclaration;
      });
    });
  }

  bool isUsedBefore(const Variable &variable) const {
    return holds(kernel_.body, [&](const Node &node) {
      return node.kind == Kind::Name && node.declaration == variable.firstDeclaration && !isMoved(node.site);
    });
  }

  llvm::Error place(const Variable &variable) {
    if (isDeclaredInMovedCode(variable))
      return llvm::Error::success();
    const Node *value = initializerOf(kernel_, variable);
    const bool isLocal = variable.storage != Storage::Parameter;
    const bool isBlank = isLocal && !variable.isExtern && variable.storage != Storage::Static &&
                         (!value || (value->kind == Kind::Cast && value->children.empty())) && !isUsedBefore(variable);
    // The moved code sets it before it reads it, as it does a counter that is used again.
    const bool isDead = isLocal && variable.storage == Storage::Automatic && variable.type.isNumber() &&
                        !variable.type.isReference && !isLiveAfter(kernel_, wait_, variable) &&
                        (!value || value->value) && mayChange(kernel_.body, variable);
    const bool isRepeatable = isLocal && value && !variable.type.isReference && !mayChange(kernel_.body, variable) &&
                              canBeRecomputed(kernel_, *value);
    const bool isConstant = value && value->value && variable.type.isConst;
    if (isBlank || isDead || (isRepeatable && (isConstant || resumption_ == Resumption::WholeGrid))) {
      live_.redeclared.push_back(&variable);
      return value ? need(*value) : llvm::Error::success();
    }
    if (llvm::Error error = checkPassable(variable))
      return error;
    live_.passed.push_back(&variable);
    return llvm::Error::success();
  }

  llvm::Error checkPassable(const Variable &variable) const {

    std::set<const Variable *> seen;
    if (variable.storage == Storage::Shared)
      return failure("the shared memory '{}' is live across the wait, and a new kernel starts without it",
                     variable.name);
    if (variable.type.isArray() && variable.storage != Storage::Parameter)
      return failure("the local array '{}' is live across the wait, and a new kernel starts without it", variable.name);
    if (mayPointIntoThread(kernel_, variable, seen))
      return failure("'{}' may point to shared or local memory, which does not outlive the kernel", variable.name);
    if (variable.type.name == "CUstream_st *" || variable.type.name == "CUevent_st *")
      return failure("'{}' is used after the wait, and a stream or an event cannot be passed to another grid",
                     variable.name);
    if (variable.type.isReference || variable.storage == Storage::Static || !spellableType(variable))
      return failure("'{}' is live across the wait and cannot be passed by value", variable.name);
    if (resumption_ == Resumption::WholeGrid &&
        (variable.storage != Storage::Parameter || mayChange(kernel_.body, variable)))
      return failure("'{}' is live across the wait and may differ between threads", variable.name);
    return llvm::Error::success();
  }

  const Function &kernel_;
  const Node &wait_;
  const std::vector<const Node *> &moved_;
  Resumption resumption_;
  std::set<const Variable *> seen_;
  LiveValues live_;
};

} // namespace

llvm::Expected<LiveValues> liveValues(const Function &kernel, const Node &wait, const std::vector<const Node *> &moved,
                                      Resumption resumption) {
  Liveness liveness(kernel, wait, moved, resumption);
  for (const Node *statement : moved)
    if (llvm::Error error = liveness.need(*statement))
      return error;
  return liveness.take();
}

bool canBeRecomputed(const Function &kernel, const Node &expression) {
  std::set<const Variable *> settled;
  return isRecomputable(kernel, expression, settled);
}

std::optional<std::string> spellableType(const Variable &variable) {
  const std::string &type = variable.writtenType.empty() ? variable.type.name : variable.writtenType;
  return type.empty() || !variable.type.canPrecedeName ? std::nullopt : std::optional(type);
}

} // namespace culift
