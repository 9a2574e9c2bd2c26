// Branches, loops, definitions and assignments.

#include "builds/python/evaluator.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::python {

using NodeKind = Node::Kind;

Truth Evaluator::test(const Node &condition) {
  const Value value = evaluate(condition);
  const Truth truth = value.truth();
  offerOpposite(value);
  return truth;
}

void Evaluator::offerOpposite(const Value &tested) {
  const Truth truth = tested.truth();
  if (tested.setting.empty() || !truth)
    return;
  if (dialect_ == Dialect::Meson)
    offer(tested.setting, TracedText(*truth ? "false" : "true"));
  else if (tested.is(Value::Kind::Bool) || tested.is(Value::Kind::Number))
    offer(tested.setting, TracedText(*truth ? "0" : "1"));
  else if (!*truth)
    offer(tested.setting, anyOtherValue());
}

Value Evaluator::inDoubt(Span site, llvm::function_ref<Value()> side, Flow &exit) {
  const llvm::SaveAndRestore inside(branch_, ++branchCount_);
  const llvm::SaveAndRestore innermost(branchSite_, site);
  Value value = side();
  exit = flow_ == Flow::Exhausted ? flow_ : std::exchange(flow_, Flow::Next);
  return value;
}

Value Evaluator::branches(const Node &node) {
  Truth truth = test(node.children[0]);
  truth = truth ? truth : setup_.configuration.assumed(node.span);
  if (truth)
    return evaluate(node.children[*truth ? 1 : 2]);
  Flow first{};
  Flow second{};
  const Branch firstBranch = branchCount_ + 1;
  const Value one = inDoubt(node.span, [&] { return evaluate(node.children[1]); }, first);
  const Branch secondBranch = branchCount_ + 1;
  Value either = inDoubt(
      node.span,
      [&] {
        const Value other = evaluate(node.children[2]);
        return node.children[1].kind == NodeKind::Block ? other : doubted(other, one);
      },
      second);
  forks_.push_back({node.span, firstBranch, secondBranch, branchCount_ + 1});
  // The side that gets further decides what is run next.
  flow_ = std::max(flow_, std::min(first, second));
  if (flow_ == Flow::Refused && !isInDoubt())
    flow_ = Flow::Next;
  return either;
}

void Evaluator::loop(const Node &node) {
  const Value sequence = evaluate(node.children[1]);
  const bool takesPairs = sequence.is(Value::Kind::Dict) && dialect_ == Dialect::Meson;
  for (const Value &item : itemsOf(takesPairs ? *containerMethod(sequence, "items", {}) : sequence)) {
    assign(node.children[0], item);
    evaluate(node.children[2]);
    const bool goesOn = flow_ == Flow::Next || flow_ == Flow::Continue;
    if (flow_ < Flow::Return)
      flow_ = Flow::Next;
    if (!goesOn)
      break;
  }
}

void Evaluator::jump(const Node &node) {
  const std::string &keyword = node.text.str();
  if (keyword == "raise")
    return refuse();
  if (keyword == "return") {
    const Value value = evaluate(node.children[0]);
    // `return None` after a search that may fail is the exception.
    if (!returned_ || returned_->is(Value::Kind::None))
      returned_ = value;
    else if (!value.is(Value::Kind::None))
      returned_ = doubted(*returned_, value);
  }
  flow_ = std::max(flow_, keyword == "return" ? Flow::Return : keyword == "break" ? Flow::Break : Flow::Continue);
}

void Evaluator::define(const Node &node) {
  if (node.kind == NodeKind::Function)
    return assignName(node.text.str(), {Value::Kind::Function, node.text, nullptr, &node, scope_});
  const Value imported = importModule(node.text.str());
  if (node.children[0].text.str() != "*")
    return assignName(node.children[0].text.str(), imported);
  if (imported.is(Value::Kind::Dict))
    for (const auto [name, value] : llvm::zip(imported.container->keys, imported.container->items))
      assignName(name.text.str(), value);
}

void Evaluator::defineClass(const Node &node) {
  Value members = dict();
  bool hasForeignBase = false;
  for (const Node &base : llvm::drop_end(node.children)) {
    const Value inherited = evaluate(base);
    hasForeignBase |= !inherited.is(Value::Kind::Dict) && base.text.str() != "object";
    dictMethod(members, "update", {node.span, {inherited}, {}});
  }
  store(members, Value::string(kClassKey), Value::string(node.text));

  Scope &body = newScope(scope_);
  {
    const llvm::SaveAndRestore inside(scope_, &body);
    evaluate(node.children.back());
  }
  for (auto &[name, member] : body.variables) {
    // A method does not see the names of its class.
    if (member.value.closure == &body) {
      member.value.closure = scope_;
      methods_.push_back(member.value);
    }
    store(members, Value::string(name), member.value);
  }
  assignName(node.text.str(), hasForeignBase ? Value::symbol(node.text.str()) : members);
}

void Evaluator::remove(const Node &target) {
  if (target.kind != NodeKind::Index && target.kind != NodeKind::Slice)
    return;
  const Value owner = evaluate(target.children[0]);
  if (owner.container && target.kind == NodeKind::Index)
    containerMethod(owner, "pop", {target.span, {evaluate(target.children[1])}, {}});
  else if (owner.is(Value::Kind::List))
    assign(target, list(Words()));
}

Value Evaluator::assignment(const Node &node) {
  Value value = evaluate(node.children.back());
  if (node.text.str() != "=") {
    Value before = evaluate(node.children[0]);
    if (before.is(Value::Kind::List) && node.text.str() == "+=" && dialect_ == Dialect::Python) {
      extend(before, itemsOf(value));
      return before;
    }
    value = arithmetic(node.text.str().substr(0, 1), before, value, node.span);
  }
  for (const Node &target : llvm::drop_end(node.children))
    assign(target, value);
  return value;
}

void Evaluator::assignName(const std::string &name, const Value &value) {
  Scope *home = scope_;
  if (scope_->sharedNames.contains(name))
    while (home->parent && !home->variables.contains(name))
      home = home->parent;
  const auto [entry, isNew] = home->variables.try_emplace(name, Scope::Variable{value, branch_});
  Scope::Variable &variable = entry->second;
  if (!isNew && isInDoubt() && variable.branch != branch_)
    variable.value = doubted(variable.value, value);
  else
    variable = {value, branch_};
}

void Evaluator::assign(const Node &target, const Value &value) {
  if (target.kind == NodeKind::Name) {
    assignName(target.text.str(), value);
  } else if (target.kind == NodeKind::List) {
    const std::vector<Value> items = itemsOf(value);
    for (size_t index = 0; index < target.children.size(); ++index)
      assign(target.children[index], index < items.size() ? items[index] : Value::unknown(target.span));
  } else if (target.kind == NodeKind::Slice) {
    const bool isWhole = target.children[1].kind == NodeKind::Missing && target.children[2].kind == NodeKind::Missing;
    if (const Value owner = evaluate(target.children[0]); owner.is(Value::Kind::List))
      replaceItems(owner, itemsOf(isWhole ? value : Value::unknown(target.span)), target.span);
  } else if (target.kind == NodeKind::Index || target.kind == NodeKind::Attribute) {
    const Value owner = evaluate(target.children[0]);
    const Value key = target.kind == NodeKind::Index ? evaluate(target.children[1]) : Value::string(target.text);
    if (owner.is(Value::Kind::Dict))
      store(owner, key, value);
    else if (owner.is(Value::Kind::Symbol))
      storeInSymbol(owner.text.str(), key, value);
    else if (const std::optional<double> at = key.toNumber(); owner.container && at && *at >= -1 &&
                                                              *at < owner.container->items.size() &&
                                                              !owner.container->items.empty())
      (*at < 0 ? owner.container->items.back() : owner.container->items[*at]) = isInDoubt() ? Value() : value;
  }
}

} // namespace culift::python
