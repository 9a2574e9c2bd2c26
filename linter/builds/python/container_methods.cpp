// The methods of lists, sets and dictionaries. A set is kept as a list.

#include "builds/python/evaluator.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

namespace culift::python {

namespace {

using Kind = Value::Kind;

auto findEqual(std::vector<Value> &items, const Value &wanted) {
  return llvm::find_if(items,
                       [&](const Value &item) { return compare(item, wanted) == std::partial_ordering::equivalent; });
}

} // namespace

std::vector<Value> Evaluator::sorted(std::vector<Value> items, const Call &call) {
  using Key = std::vector<std::pair<std::optional<double>, std::string>>;
  std::vector<std::pair<Key, Value>> keyed;
  for (const Value &item : items) {
    const Value key = call["key"].is(Kind::None) ? item : apply(call["key"], {call.span, {item}, {}});
    Key &parts = keyed.emplace_back(Key(), item).first;
    for (const Value &part : key.container ? itemsOf(key) : std::vector{key})
      parts.emplace_back(part.is(Kind::Number) ? part.toNumber() : std::nullopt, part.toText().str());
    if (!call["key"].is(Kind::None) && !join(wordsOf(key)).isKnown())
      return {Value::unknown(call.span)};
  }
  std::ranges::stable_sort(keyed, {}, &std::pair<Key, Value>::first);
  llvm::copy(llvm::make_second_range(keyed), items.begin());
  if (call["reverse"].truth() == true)
    std::ranges::reverse(items);
  return items;
}

std::optional<Value> Evaluator::containerMethod(const Value &receiver, const std::string &name, const Call &call) {
  const Container &container = *receiver.container;
  spend(container.items.size() / 16, call.span);
  if (name == "contains" || name == "has_key")
    return Value::of(contains(receiver, call(0)));
  if (name == "length")
    return container.hasUnknownLength() ? Value() : Value::number(container.items.size());
  return receiver.is(Kind::List) ? listMethod(receiver, name, call) : dictMethod(receiver, name, call);
}

std::optional<Value> Evaluator::listMethod(const Value &receiver, const std::string &name, const Call &call) {
  const Value first = call(0);
  if (name == "append" || name == "add" || name == "extend" || name == "update") {
    extend(receiver, name == "extend" || name == "update" ? itemsOf(first) : std::vector{first});
    return Value::none();
  }
  if (name == "copy" || name == "union")
    return name == "copy" ? list(itemsOf(receiver)) : arithmetic("+", receiver, first, call.span);
  if (name == "get")
    return index(receiver, first, call.span);
  if (name == "index") {
    std::vector<Value> &items = receiver.container->items;
    const auto found = findEqual(items, first);
    return found == items.end() ? Value::unknown(call.span) : Value::number(found - items.begin());
  }
  if (name != "difference" && name != "intersection")
    return listChange(receiver, name, call);
  std::vector<Value> kept;
  for (const Value &item : itemsOf(receiver)) {
    if (!spend(first.container ? first.container->items.size() : 0, call.span))
      break;
    if (const Truth isShared = contains(first, item); isShared != (name == "difference"))
      kept.push_back(isShared ? item : Value::unknown(call.span));
  }
  return list(std::move(kept));
}

/// The methods that take items away or move them. What cannot be followed leaves the list unknown.
std::optional<Value> Evaluator::listChange(const Value &receiver, const std::string &name, const Call &call) {
  std::vector<Value> items = receiver.container->items;
  const Value first = call(0);
  const std::optional<size_t> place = placeOf(call.positional.empty() ? Value::number(-1) : first, items.size());
  Value result = Value::none();
  if (name == "insert" && isInDoubt())
    return listMethod(receiver, "append", {call.span, {call(1)}, {}});
  if (name == "insert" && place) {
    items.insert(items.begin() + *place, call(1));
  } else if (name == "pop" && place && *place < items.size() && !receiver.container->hasUnknownLength()) {
    result = items[*place];
    items.erase(items.begin() + *place);
  } else if ((name == "remove" || name == "discard") && first.text.isKnown()) {
    std::vector<Value> &own = receiver.container->items;
    if (const auto found = findEqual(own, first); found != own.end() && isInDoubt())
      *found = Value::unknown(call.span);
    else if (found != own.end())
      own.erase(found);
    return result;
  } else if (name == "clear") {
    items.clear();
  } else if (name == "reverse") {
    std::ranges::reverse(items);
  } else if (name == "sort") {
    items = sorted(std::move(items), call);
  } else if (name.ends_with("_update") || llvm::is_contained({"insert", "pop", "remove", "discard"}, name)) {
    items = {result = Value::unknown(call.span)};
  } else {
    return std::nullopt;
  }
  replaceItems(receiver, std::move(items), call.span);
  return result;
}

std::optional<Value> Evaluator::dictMethod(const Value &receiver, const std::string &name, const Call &call) {
  Container &container = *receiver.container;
  const Value first = call(0);
  if (name == "setdefault" && !container.find(first.text.str()))
    store(receiver, first, call(1));
  if (name == "get" || name == "setdefault" || name == "pop") {
    Value value = contains(receiver, first) == false ? call(1) : index(receiver, first, call.span);
    if (const auto key = findEqual(container.keys, first); name == "pop" && key != container.keys.end()) {
      container.items.erase(container.items.begin() + (key - container.keys.begin()));
      container.keys.erase(key);
    }
    return value;
  }
  if (name == "keys" || name == "values")
    return list(name == "keys" ? container.keys : container.items);
  if (name == "copy")
    return arithmetic("|", receiver, dict(), call.span);
  if (name == "items") {
    std::vector<Value> pairs(container.keys.size());
    for (size_t index = 0; index < pairs.size(); ++index)
      pairs[index] = list(std::vector{container.keys[index], container.items[index]});
    return list(std::move(pairs));
  }
  if (name != "update")
    return std::nullopt;
  for (size_t index = 0; first.is(Kind::Dict) && index < first.container->keys.size(); ++index)
    store(receiver, Value(first.container->keys[index]), Value(first.container->items[index]));
  for (const auto &[key, value] : call.keywords)
    store(receiver, Value::string(key), value);
  return Value::none();
}

} // namespace culift::python
