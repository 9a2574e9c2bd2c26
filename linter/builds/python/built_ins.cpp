// Python's built-in functions.

#include "builds/python/standard_library.h"

#include <algorithm>
#include <cmath>

#include <llvm/ADT/STLExtras.h>

namespace culift::python {

namespace {

using Kind = Value::Kind;

constexpr double kLongestRange = 1000;

Value toNumber(Value value, bool isWhole, Span cause) {
  const std::optional<double> number = value.toNumber();
  if (!number)
    return Value::unknown(cause);
  if (value.is(Kind::Bool) || (isWhole && value.text.str().find('.') != std::string::npos))
    return Value::number(std::trunc(*number), value.text.origin());
  value.kind = Kind::Number;
  return value;
}

std::vector<Value> range(const Call &call) {
  const size_t count = call.positional.size();
  const std::optional<double> start = count > 1 ? call(0).toNumber() : 0;
  const std::optional<double> end = call(count > 1).toNumber();
  const std::optional<double> step = count > 2 ? call(2).toNumber() : 1;
  if (!start || !end || !step || *step == 0 || (*end - *start) / *step > kLongestRange)
    return {Value::unknown(call.span)};
  std::vector<Value> numbers(static_cast<size_t>(std::max(std::ceil((*end - *start) / *step), 0.0)));
  for (size_t index = 0; index < numbers.size(); ++index)
    numbers[index] = Value::number(*start + index * *step, call.span);
  return numbers;
}

Truth anyIs(const std::vector<Value> &items, bool wanted) {
  const auto has = [&](Truth truth) {
    return llvm::any_of(items, [&](const Value &item) { return item.truth() == truth; });
  };
  return has(wanted) ? Truth(true) : has(std::nullopt) ? Truth() : false;
}

} // namespace

StandardLibrary::Result StandardLibrary::builtIn(std::string_view name, const Call &call) {
  const Value first = call(0);
  if (name == "str" || name == "bool") {
    Value converted = name == "str" ? Value::string(first.toText()) : Value::of(first.truth());
    converted.setting = first.setting;
    return converted;
  }
  if (name == "int" || name == "float")
    return toNumber(first, name == "int", call.span);
  if (name == "len" && first.isKnownString())
    return Value::number(first.text.size());
  if (name == "len" && first.container)
    return containerMethod(first, "length", call);
  if (name == "dict" || (name.starts_with("copy.") && first.is(Kind::Dict))) {
    Value made = dict();
    containerMethod(made, "update", call);
    return made;
  }
  if (name == "range")
    return list(range(call));
  if (name == "sys.exit" || name == "exit")
    refuse();
  return sequenceFunction(name, call);
}

StandardLibrary::Result StandardLibrary::sequenceFunction(std::string_view name, const Call &call) {
  if (name == "map" || name == "filter")
    return list(applied(call, name == "filter"));
  if (name == "zip" || name == "enumerate")
    return list(zipped(call, name == "enumerate"));
  const bool isExtreme = name == "max" || name == "min";
  if (!isExtreme &&
      !llvm::is_contained({"list", "tuple", "set", "frozenset", "sorted", "reversed", "any", "all"}, name))
    return std::nullopt;

  std::vector<Value> items = call.positional.size() == 1 ? itemsOf(call(0)) : call.positional;
  if (name == "any" || name == "all") {
    const Truth found = anyIs(items, name == "any");
    return Value::of(found ? Truth(*found == (name == "any")) : found);
  }
  if (name == "sorted" || isExtreme)
    items = sorted(std::move(items), call);
  if (name == "reversed")
    std::ranges::reverse(items);
  if (!isExtreme)
    return list(std::move(items));
  if (items.empty() || !join(wordsOf(list(items))).isKnown())
    return Value::unknown(call.span);
  return name == "max" ? items.back() : items.front();
}

std::vector<Value> StandardLibrary::applied(const Call &call, bool filters) {
  std::vector<Value> results;
  for (const Value &item : itemsOf(call(1))) {
    const Value result = call(0).is(Kind::None) ? item : apply(call(0), {call.span, {item}, {}});
    if (!filters)
      results.push_back(result);
    else if (const Truth isKept = result.truth(); isKept != false)
      results.push_back(isKept ? item : Value::unknown(call.span));
  }
  return results;
}

std::vector<Value> StandardLibrary::zipped(const Call &call, bool counts) {
  std::vector<std::vector<Value>> columns;
  size_t length = call.positional.empty() ? 0 : SIZE_MAX;
  for (const Value &sequence : llvm::ArrayRef(call.positional).take_front(counts ? 1 : SIZE_MAX))
    length = std::min(length, columns.emplace_back(itemsOf(sequence)).size());
  std::vector<Value> rows;
  for (size_t index = 0; index < length; ++index) {
    std::vector<Value> row;
    if (counts)
      row.push_back(Value::number(call(1, "start").toNumber().value_or(0) + index));
    for (const std::vector<Value> &column : columns)
      row.push_back(column[index]);
    rows.push_back(list(std::move(row)));
  }
  return rows;
}

} // namespace culift::python
