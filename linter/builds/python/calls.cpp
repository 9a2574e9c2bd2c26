// Calls of functions, methods and classes.

#include "builds/python/evaluator.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::python {

using NodeKind = Node::Kind;

Value Evaluator::call(const Node &node) {
  const Node &callee = node.children[0];
  const bool isMethod = callee.kind == NodeKind::Attribute;
  const Value object = evaluate(isMethod ? callee.children[0] : callee);
  Call call{node.span};
  for (const Node &argument : llvm::drop_begin(node.children)) {
    const Value value = evaluate(
        argument.kind == NodeKind::Keyword || argument.kind == NodeKind::Star ? argument.children[0] : argument);
    if (argument.kind == NodeKind::Keyword)
      call.keywords[argument.text.str()] = value;
    else if (argument.kind != NodeKind::Star)
      call.positional.push_back(value);
    else if (!value.is(Value::Kind::Dict))
      llvm::append_range(call.positional, itemsOf(value));
    else
      for (const auto [key, item] : llvm::zip(value.container->keys, value.container->items))
        call.keywords[key.text.str()] = item;
  }
  if (flow_ == Flow::Exhausted)
    return {};
  if (!isMethod)
    return apply(object, call);
  const std::string &name = callee.text.str();
  if (object.is(Value::Kind::Symbol))
    return callSymbol(object.text.str() + "." + name, call);
  if (const Value *member = object.is(Value::Kind::Dict) ? object.container->find(name) : nullptr;
      member && (member->function || object.container->find(kClassKey)))
    return callMember(object, Value(*member), std::move(call));
  std::optional<Value> result = object.container                 ? containerMethod(object, name, call)
                                : object.is(Value::Kind::String) ? stringMethod(object.text, name, call)
                                                                 : std::nullopt;
  if (result && result->is(Value::Kind::String))
    result->setting = object.setting;
  return result ? *result : callMethod(object, name, call);
}

/// Decorators are not read, so the name of the first parameter tells a method from a plain function.
Value Evaluator::callMember(const Value &object, const Value &member, Call call) {
  if (member.function && llvm::is_contained({"self", "cls"}, member.function->children.front().text.str()))
    call.positional.insert(call.positional.begin(), object);
  return apply(member, call);
}

Value Evaluator::apply(const Value &callee, const Call &call) {
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  if (!spend(1, call.span))
    return {};
  if (callee.is(Value::Kind::Symbol))
    return callSymbol(callee.text.str(), call);
  if (!callee.is(Value::Kind::Dict) || !callee.container->find(kClassKey))
    return callFunction(callee, call);
  Value object = arithmetic("|", callee, dict(), call.span);
  if (const Value *initializer = object.container->find("__init__"))
    callMember(object, Value(*initializer), call);
  return object;
}

void Evaluator::bindParameters(const Node &function, const Call &call) {
  std::span<const Value> positional = call.positional;
  auto keywords = call.keywords;
  for (const Node &parameter : llvm::drop_end(function.children)) {
    const std::string &name = (parameter.kind == NodeKind::Star ? parameter.children[0] : parameter).text.str();
    Value value;
    if (parameter.kind == NodeKind::Star && parameter.text.str() == "**") {
      dictMethod(value = dict(), "update", {call.span, {}, keywords});
    } else if (parameter.kind == NodeKind::Star) {
      value = list(std::vector(positional.begin(), positional.end()));
      positional = {};
    } else if (!positional.empty()) {
      value = positional.front();
      positional = positional.subspan(1);
    } else if (const auto given = keywords.extract(name)) {
      value = given.mapped();
    } else if (parameter.kind == NodeKind::Keyword) {
      value = evaluate(parameter.children[0]);
    }
    assignName(name, value);
  }
}

Value Evaluator::callFunction(const Value &function, const Call &call) {
  if (!function.function)
    return Value::unknown(call.span);
  const llvm::SaveAndRestore inner(scope_, &newScope(function.closure));
  const llvm::SaveAndRestore outer(returned_, {});
  bindParameters(*function.function, call);
  evaluate(function.function->children.back());
  if (flow_ < Flow::Refused)
    flow_ = Flow::Next;
  return returned_.value_or(Value::none());
}

} // namespace culift::python
