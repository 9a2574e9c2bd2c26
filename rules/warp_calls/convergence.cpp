// Every variable starts as uniform and every called function as entered by whole warps. Walks over the functions take
// these assumptions back until nothing changes, which ends because nothing is ever given back.
#include "rules/warp_calls/convergence.h"

#include "code/call_graph.h"
#include "code/effects.h"
#include "code/syntax_queries.h"
#include "knowledge/table.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

using Kind = Node::Kind;

constexpr int64_t kWarpSizeBits = 5;

bool isThreadIndex(const Node &node, std::string_view axis) {
  return node.kind == Kind::Member && node.text == axis && !node.children.empty() &&
         node.children[0].text == "threadIdx";
}

bool isVote(const Node &call) {
  const llvm::StringRef name = call.text;
  const std::vector<Row> rows = findRows("warp-calls", name.ends_with("_sync") ? name.drop_back(5) : name);
  return !call.declaration && (name.starts_with("__syncthreads_") || (!rows.empty() && rows[0]["kind"] != "shuffle"));
}

bool launchesWholeWarps(const CallSite &site) {
  const Node &launch = *site.path.back();
  if (launch.kind != Kind::Launch || launch.children.size() < 2 || launch.children[1].children.size() < 2)
    return false;
  const Node *size = &withoutCasts(launch.children[1].children[1]);
  if (const Variable *local = variableOf(*site.caller, *size);
      local && !size->value && !mayChange(site.caller->body, *local))
    size = initializerOf(*site.caller, *local);
  if (size && size->kind == Kind::Cast && !size->children.empty())
    size = size->children.data();
  return size && size->value && *size->value % kWarpSize == 0;
}

bool isReturn(const Node &node) { return node.kind == Kind::Return; }

/// An atomic, a volatile access, or what may hide one.
bool mayWaitForOtherLane(const Node &node) {
  return node.kind == Kind::Assembly || node.type.isVolatile || (node.kind == Kind::Call && !isFreeOfEffects(node));
}

bool isBarrier(const Node &node) { return isToolkitCall(node, "__syncwarp") || isToolkitCall(node, "__syncthreads"); }

/// An array turns into a pointer at any use, and a constructor may read threadIdx.
bool hasHiddenWriters(const Variable &variable, const Node &declaration) {
  const bool isConstructed = declaration.children.empty() || declaration.children[0].kind == Kind::Cast;
  return variable.type.isArray() ||
         (isConstructed && variable.type.kind == Type::Kind::Record && variable.type.hasConstructor != false);
}

} // namespace

class Convergence::Walk {
public:
  Walk(Convergence &state, const Function &function)
      : state_(state), function_(function), hasLabels_(holds(function.body, Kind::Label)),
        straggles_(state.enteredStraggling_.contains(&function)) {
    if (state.enteredApart_.contains(&function))
      stack_.push_back({Divergence::Kind::Entry, &function.body});
    for (const Variable &parameter : function.parameters)
      depthOf_[parameter.firstDeclaration] = depth();
  }

  void visit(const Node &node, bool isInBlock = false) {
    switch (node.kind) {
    case Kind::Block:
      return visitBlock(node);
    case Kind::If:
      return visitIf(node, isInBlock);
    case Kind::Loop:
      return visitLoop(node);
    case Kind::Switch:
      return visitSwitch(node);
    case Kind::Lambda:
      return visitUnder({Divergence::Kind::Body, &node}, true, node.children);
    case Kind::Return:
    case Kind::Jump:
      jumps_.push_back({&node, stack_.size()});
      break;
    default:
      break;
    }
    if (isChoice(node)) {
      visit(node.children[0]);
      visitUnder({Divergence::Kind::Expression, &node}, !isUniform(node.children[0]),
                 std::span(node.children).subspan(1));
      return;
    }
    for (const Node &child : node.children)
      visit(child);
    noteEffects(node);
  }

private:
  struct Jump {
    const Node *node = nullptr;
    size_t level = 0; ///< The size of the stack where it stands.
  };

  /// Lanes that returned never see a later value, so the code after them does not count.
  size_t depth() const {
    return std::ranges::count_if(stack_, [](const Divergence &each) {
      return each.kind != Divergence::Kind::After || holds(*each.node, Kind::Jump);
    });
  }

  void visitUnder(Divergence divergence, bool diverges, std::span<const Node> nodes) {
    if (diverges)
      stack_.push_back(divergence);
    for (const Node &node : nodes)
      visit(node);
    if (diverges)
      stack_.pop_back();
  }

  bool someLanesJumped(size_t firstJump, size_t level, std::string_view except = "") const {
    return std::any_of(jumps_.begin() + firstJump, jumps_.end(), [&](const Jump &jump) {
      return jump.level > level && (isReturn(*jump.node) || jump.node->text != except);
    });
  }

  void forgetJumps(size_t firstJump, std::string_view keyword) {
    jumps_.erase(std::remove_if(jumps_.begin() + firstJump, jumps_.end(),
                                [&](const Jump &jump) { return jump.node->text == keyword; }),
                 jumps_.end());
  }

  void visitBlock(const Node &block) {
    const size_t outer = stack_.size();
    const bool takesDeclarations =
        std::ranges::none_of(block.children, [](const Node &each) { return each.kind == Kind::Case; }) && !hasLabels_;
    const bool straggledBefore = straggles_;
    for (const Node &statement : block.children) {
      const size_t firstJump = jumps_.size();
      state_.around_[&statement] = stack_;
      if (straggles_)
        state_.straggling_.insert(&statement);
      visit(statement, takesDeclarations);
      straggles_ &= !isBarrier(statement);
      if (someLanesJumped(firstJump, stack_.size()))
        stack_.push_back({Divergence::Kind::After, &statement, takesDeclarations});
    }
    stack_.resize(outer);
    straggles_ |= straggledBefore;
  }

  void visitIf(const Node &branch, bool isInBlock) {
    visit(branch.children[0]);
    const bool diverges = !isUniform(branch.children[0]);
    for (size_t side = 1; side < branch.children.size(); ++side)
      visitUnder({side == 1 ? Divergence::Kind::Then : Divergence::Kind::Else, &branch, isInBlock}, diverges,
                 {&branch.children[side], 1});
  }

  void visitLoop(const Node &loop) {
    visit(loop.children[0]);
    if (loop.text == "range")
      noteWrite(loop.children[0], false);
    const size_t firstJump = jumps_.size();
    const std::span<const Node> repeated = std::span(loop.children).subspan(1);
    const Span counter = freshCounterOf(loop);
    const bool runsOnce = loop.text == "do" && loop.children[1].value == 0;
    bool diverges = loop.text == "range" || !isUniform(loop.children[1]);
    visitUnder({Divergence::Kind::Body, &loop}, diverges, repeated);
    if (!diverges && !runsOnce && someLanesJumped(firstJump, stack_.size(), "continue")) {
      diverges = true;
      visitUnder({Divergence::Kind::Body, &loop}, diverges, repeated);
    }
    if (diverges && holds(loop, mayWaitForOtherLane))
      startStraggling();
    forgetJumps(firstJump, "break");
    forgetJumps(firstJump, "continue");
    freshCounters_.erase(counter);
  }

  void startStraggling() {
    straggles_ = true;
    state_.leftStraggling_.insert(&function_);
  }

  void visitSwitch(const Node &choice) {
    visit(choice.children[0]);
    const size_t firstJump = jumps_.size();
    visitUnder({Divergence::Kind::Body, &choice}, !isUniform(choice.children[0]),
               std::span(choice.children).subspan(1));
    forgetJumps(firstJump, "break");
  }

  void noteEffects(const Node &node) {
    if (node.kind == Kind::Variable) {
      depthOf_[node.declaration] = depth();
      const Variable *variable = variableOf(function_, node);
      noteWrite(node, !(variable && hasHiddenWriters(*variable, node)) &&
                          std::ranges::all_of(node.children, [&](const Node &each) { return isUniform(each); }));
      if (variable && variable->type.isReference)
        noteEscapes(node);
    } else if (const Node *target = assignedBy(node); target && target->kind == Kind::Conditional) {
      noteEscapes(*target);
    } else if (target) {
      const Node *name = baseName(*target);
      const Variable *variable = name ? variableOf(function_, *name) : nullptr;
      if (variable && (name == target || !variable->type.isPointer()))
        noteWrite(*name, isUniform(node));
    } else if (node.kind == Kind::Assembly || (node.kind == Kind::Unary && node.text == "&")) {
      noteEscapes(node);
    }
    if (node.kind == Kind::Call || node.kind == Kind::Assembly)
      state_.around_[&node] = stack_;
    if (node.kind == Kind::Call)
      noteCall(node);
  }

  void noteWrite(const Node &name, bool isUniformValue) {
    const Variable *variable = variableOf(function_, name);
    if (variable && variable->storage != Variable::Storage::Shared &&
        (!isUniformValue || depth() > depthOf_[name.declaration]))
      state_.varying_.insert(name.declaration);
  }

  /// Something else may write to `operand`.
  void noteEscape(const Node &operand) {
    const Node *name = baseName(operand);
    const Variable *variable = name ? variableOf(function_, *name) : nullptr;
    if (variable && (variable->type.isPointer() ? name == &operand : !variable->type.isConst))
      noteWrite(*name, false);
  }

  /// The inputs of inline PTX are not told from its outputs.
  void noteEscapes(const Node &node) {
    for (const Node &operand : node.children)
      noteEscape(operand);
  }

  void noteCall(const Node &call) {
    for (const Node &operand : call.children) {
      const bool isCallee = &operand == call.children.data();
      if (isCallee && (operand.kind != Kind::Member || operand.children.empty()))
        continue;
      const Node &taken = isCallee ? operand.children.front() : operand;
      if (taken.passing == Passing::Reference ||
          (taken.passing == Passing::Unknown && behaviourOf(call) == Behaviour::Unknown))
        noteEscape(taken);
    }
    for (const Function &callee : state_.unit_.functions) {
      if (!refersTo(call, callee))
        continue;
      if (!stack_.empty())
        state_.enteredApart_.insert(&callee);
      if (straggles_)
        state_.enteredStraggling_.insert(&callee);
      if (state_.leftStraggling_.contains(&callee))
        startStraggling();
      const bool isAligned = call.children.size() <= callee.parameters.size() + 1;
      for (size_t index = 0; index < callee.parameters.size() && index + 1 < call.children.size(); ++index) {
        const Variable &parameter = callee.parameters[index];
        const Node &argument = call.children[index + 1];
        if (!isAligned || !isUniform(argument))
          state_.varying_.insert(parameter.firstDeclaration);
      }
    }
  }

  /// Through casts, and through locals that keep their first value.
  const Node &resolved(const Node &node, int depth = 0) const {
    const Node &plain = withoutCasts(node);
    const Variable *variable = depth < 4 ? variableOf(function_, plain) : nullptr;
    const Node *value = variable ? initializerOf(function_, *variable) : nullptr;
    return value && !mayChange(function_.body, *variable) ? resolved(*value, depth + 1) : plain;
  }

  bool isMultipleOfWarp(const Node &written) const {
    const Node &node = resolved(written);
    if (const std::optional<int64_t> value = written.value ? written.value : node.value)
      return *value % kWarpSize == 0;
    if (node.kind == Kind::Member)
      return state_.hasWholeWarps_ && node.text == "x" && !node.children.empty() && node.children[0].text == "blockDim";
    const auto isMultiple = [&](const Node &each) { return isMultipleOfWarp(each); };
    return node.kind == Kind::Binary && isUniform(node) &&
           (node.text == "*" ? llvm::any_of(node.children, isMultiple)
                             : node.text == "+" && llvm::all_of(node.children, isMultiple));
  }

  /// threadIdx.x, or a global index that keeps each warp in one run of 32.
  bool isThreadIndexX(const Node &written) const {
    const Node &node = resolved(written);
    if (node.kind != Kind::Binary || node.text != "+")
      return isThreadIndex(node, "x");
    return (isMultipleOfWarp(node.children[0]) && isThreadIndexX(node.children[1])) ||
           (isThreadIndexX(node.children[0]) && isMultipleOfWarp(node.children[1]));
  }

  /// The counter of `for (i = 0; ...; i += step)`, if it is uniform in this loop whatever it was before.
  Span freshCounterOf(const Node &loop) {
    const Node *target = loop.text == "for" && loop.children[0].text == "=" ? assignedBy(loop.children[0]) : nullptr;
    const Variable *counter = target ? variableOf(function_, *target) : nullptr;
    if (!counter || !isUniform(loop.children[0].children.back()) || isAliased(function_.body, *counter) ||
        mayChange(loop.children.back(), *counter) || mayChange(loop.children[1], *counter) ||
        !freshCounters_.insert(target->declaration).second)
      return {};
    if (isUniform(loop.children[2]))
      return target->declaration;
    freshCounters_.erase(target->declaration);
    return {};
  }

  /// As threadIdx.x / 32 and threadIdx.x < 64 do.
  bool tellsWarpsApartOnly(const Node &node) const {
    if (node.kind != Kind::Binary || node.children.size() != 2 || !state_.isOneDimensional_)
      return false;
    const Node &right = node.children[1];
    const int64_t bound = right.value.value_or(right.text == "warpSize" && !right.declaration ? kWarpSize : 1);
    const bool splitsAtWarps = node.text == ">>"
                                   ? right.value.value_or(0) >= kWarpSizeBits
                                   : bound % kWarpSize == 0 && llvm::is_contained({"/", "<", ">="}, node.text);
    return splitsAtWarps && isThreadIndexX(node.children[0]);
  }

  bool isUniform(const Node &node) const {
    const auto allUniform = [&](std::span<const Node> nodes) {
      return std::ranges::all_of(nodes, [&](const Node &each) { return isUniform(each); });
    };
    if (node.value || tellsWarpsApartOnly(node))
      return true;
    switch (node.kind) {
    case Kind::Literal:
    case Kind::Empty:
      return true;
    case Kind::Name:
      if (!node.declaration)
        return node.text != "threadIdx" && (isGridVariable(node) || state_.trust_ != Trust::WholeWarps);
      // A local without a declaration so far is a lambda's parameter.
      return (freshCounters_.contains(node.declaration) || !state_.varying_.contains(node.declaration)) &&
             (depthOf_.contains(node.declaration) || !variableOf(function_, node));
    case Kind::Member:
      return !node.children.empty() && node.children[0].kind != Kind::Empty && isUniform(node.children[0]);
    case Kind::Call:
      return isVote(node) || (isFreeOfEffects(node) && allUniform(std::span(node.children).subspan(1)));
    case Kind::Binary:
    case Kind::Unary:
    case Kind::Subscript:
    case Kind::Conditional:
      return allUniform(node.children);
    case Kind::Cast:
      return node.type.hasConstructor != true && allUniform(node.children);
    default:
      return false;
    }
  }

  Convergence &state_;
  const Function &function_;
  bool hasLabels_;
  bool straggles_;
  std::vector<Divergence> stack_;
  std::vector<Jump> jumps_;
  std::map<Span, size_t> depthOf_;
  std::set<Span> freshCounters_;
};

Convergence::Convergence(const SourceFacts &sources, const Unit &unit, Trust trust) : unit_(unit), trust_(trust) {
  for (const Function &function : unit.functions) {
    if (function.space == Function::Space::Host)
      continue;
    isOneDimensional_ &=
        !holds(function.body, [](const Node &node) { return isThreadIndex(node, "y") || isThreadIndex(node, "z"); });
    const bool isKernel = function.space == Function::Space::Kernel;
    if (isKernel && trust == Trust::UnknownNames) {
      const std::vector<CallSite> launches = callsOf(unit, function);
      hasWholeWarps_ &=
          !launches.empty() && !hasUnseenCallers(sources, unit, function) && llvm::all_of(launches, launchesWholeWarps);
    }
    if (isKernel || !callsOf(unit, function).empty())
      called_.insert(&function);
    else
      for (const Variable &parameter : function.parameters)
        varying_.insert(parameter.firstDeclaration);
    if (!called_.contains(&function) || !function.complete || holds(function.body, Kind::Label) ||
        (!isKernel && hasUnseenCallers(sources, unit, function)))
      enteredApart_.insert(&function);
  }
  const auto doubts = [&] {
    return varying_.size() + enteredApart_.size() + enteredStraggling_.size() + leftStraggling_.size();
  };
  for (size_t known = SIZE_MAX; known != doubts();) {
    known = doubts();
    for (const Function &function : unit.functions)
      if (function.space != Function::Space::Host || !function.kernels.empty())
        Walk(*this, function).visit(function.body);
  }
}

std::vector<Divergence> Convergence::around(const Node &node) const {
  const auto found = around_.find(&node);
  return found != around_.end() ? found->second : std::vector<Divergence>{{Divergence::Kind::Expression, &node}};
}

bool Convergence::hasKnownCallers(const Function &function) const { return called_.contains(&function); }

} // namespace culift
