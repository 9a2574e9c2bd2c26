// Operators, and the methods of strings, lists and dictionaries.

#include "build/cmake/language/values.h"
#include "build/python/evaluator.h"

#include <cmath>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::python {

namespace {

using Kind = Value::Kind;

/// Replaces each field that `fieldAt` finds. It gives the field's length, 0 for none, and its text.
TracedText formatted(const TracedText &format, char opening,
                     llvm::function_ref<std::pair<size_t, TracedText>(llvm::StringRef rest)> fieldAt) {
  const llvm::StringRef text = format.str();
  TracedText result;
  size_t copied = 0;
  for (size_t at = text.find(opening); at != llvm::StringRef::npos && result.size() <= Evaluator::kLargestText;) {
    const auto [length, value] = fieldAt(text.substr(at));
    if (length > 0) {
      result.appendPart(format, copied, at - copied);
      result += value;
      copied = at + length;
    }
    at = text.find(opening, at + std::max<size_t>(length, 1));
  }
  result.appendPart(format, copied);
  return result;
}

TracedText percentFormatted(const TracedText &format, const Value &values) {
  size_t next = 0;
  return formatted(format, '%', [&](llvm::StringRef rest) -> std::pair<size_t, TracedText> {
    if (rest.starts_with("%%"))
      return {2, TracedText("%")};
    if (rest.size() < 2 || !llvm::StringRef("sdi").contains(rest[1]))
      return {1, TracedText::unknown(format.origin())};
    if (!values.is(Kind::List))
      return {2, values.toText()};
    return {2,
            next < values.container->items.size() ? values.container->items[next++].toText() : TracedText::unknown()};
  });
}

/// Python's "{0}" and "{name}", or Meson's "@0@".
TracedText fieldsFormatted(const TracedText &format, const Call &call, Dialect dialect) {
  size_t next = 0;
  return formatted(format, dialect == Dialect::Python ? '{' : '@',
                   [&](llvm::StringRef rest) -> std::pair<size_t, TracedText> {
                     const size_t end = rest.find(dialect == Dialect::Python ? '}' : '@', 1);
                     const llvm::StringRef field = rest.slice(1, end).split(':').first;
                     const std::optional<int64_t> position = field.empty() ? next++ : cmake::integerOf(field);
                     if (end == llvm::StringRef::npos || (dialect == Dialect::Meson && !position))
                       return {};
                     const Value value = call(position.value_or(-1), field);
                     return {end + 1, value.is(Kind::None) ? TracedText::unknown(call.span) : value.toText()};
                   });
}

Words splitOn(const TracedText &text, const std::string &separator, size_t most) {
  Words parts;
  size_t start = 0;
  for (size_t at = 0; parts.size() < most && (at = text.str().find(separator, start)) != std::string::npos;
       start = at + separator.size())
    parts.push_back(text.substr(start, at - start));
  parts.push_back(text.substr(start));
  return parts;
}

std::optional<double> calculate(std::string_view name, double left, double right) {
  if (name == "+" || name == "-")
    return name == "+" ? left + right : left - right;
  if (name == "*")
    return left * right;
  if (right == 0 || !llvm::is_contained({"/", "//", "%"}, name))
    return std::nullopt;
  const double whole = std::floor(left / right);
  return name == "/" ? left / right : name == "//" ? whole : left - whole * right;
}

/// A place among `size` items, counted from the end if negative.
std::optional<size_t> placeOf(const Value &index, size_t size) {
  const std::optional<double> number = index.toNumber();
  if (!number)
    return std::nullopt;
  return std::clamp<double>(*number < 0 ? *number + size : *number, 0, size);
}

} // namespace

Value Evaluator::operation(const Node &node) {
  const std::string &name = node.text.str();
  if (name == "not") {
    const Truth truth = test(node.children[0]);
    return Value::of(truth ? Truth(!*truth) : truth);
  }
  Value left = evaluate(node.children[0]);
  if (node.children.size() == 1)
    return arithmetic(name, Value::number(0), left, node.span);
  if (name == "and" || name == "or") {
    offerOpposite(left);
    if (left.truth() == (name == "or"))
      return left;
    const Value right = evaluate(node.children[1]);
    return left.truth()                                              ? right
           : right.truth() == (name == "or") && right.is(Kind::Bool) ? right
                                                                     : Value::unknown(node.span);
  }
  const Value right = evaluate(node.children[1]);
  const bool compares = llvm::is_contained({"==", "!=", "<", ">", "<=", ">=", "in", "not in", "is", "is not"}, name);
  return compares ? comparison(name, left, right) : arithmetic(name, left, right, node.span);
}

Value Evaluator::comparison(std::string_view name, const Value &left, const Value &right) {
  const bool isNegated = name == "!=" || name.find("not") != std::string_view::npos;
  // An architecture that the user would pass is the user's own choice, and no fault of the project.
  if (const Words wanted = wordsOf(right); !left.setting.empty() && !wanted.empty() && wanted[0].isKnown() &&
                                           !wanted[0].str().starts_with("sm_") &&
                                           cmake::integerOf(wanted[0].str()).value_or(0) <= 1)
    offer(left.setting, TracedText(wanted[0].str()));
  Truth truth;
  if (name.ends_with("in")) {
    spend(right.container ? right.container->items.size() : 0, {});
    truth = right.is(Kind::Symbol) ? callSymbol(right.text.str() + ".__contains__", {{}, {left}, {}}).truth()
                                   : contains(right, left);
  } else if (const std::optional<std::partial_ordering> order = compare(left, right)) {
    truth = std::is_eq(*order) ? name != "<" && name != ">"
                               : (std::is_lt(*order) && name[0] == '<') || (std::is_gt(*order) && name[0] == '>');
  }
  return Value::of(truth ? Truth(*truth != isNegated) : truth);
}

Value Evaluator::arithmetic(std::string_view name, const Value &left, const Value &right, Span site) {
  if (name == "+" && (left.is(Kind::List) || right.is(Kind::List))) {
    Value sum = list(itemsOf(left));
    extend(sum, right.is(Kind::List) ? itemsOf(right) : std::vector{right});
    return sum;
  }
  if ((name == "+" || name == "|") && left.is(Kind::Dict)) {
    Value sum = dict();
    containerMethod(sum, "update", {site, {left}, {}});
    containerMethod(sum, "update", {site, {right}, {}});
    return sum;
  }
  if (left.is(Kind::String) && name == "%")
    return Value::string(percentFormatted(left.text, right));
  if ((left.is(Kind::String) || right.is(Kind::String)) && (name == "+" || name == "/")) {
    if (name == "/" && right.text.str().starts_with('/'))
      return right;
    return Value::string(left.toText() + TracedText(name == "/" ? "/" : "") + right.toText());
  }
  const std::optional<double> one = left.toNumber();
  const std::optional<double> other = right.toNumber();
  const std::optional<double> result =
      one && other && !left.is(Kind::String)
          ? calculate(name == "/" && dialect_ == Dialect::Meson ? "//" : name, *one, *other)
          : std::nullopt;
  return result ? Value::number(*result, left.text.origin()) : Value::unknown(site);
}

Value Evaluator::attribute(const Value &object, const Node &node) {
  const std::string &name = node.text.str();
  if (object.is(Kind::Symbol))
    return lookUp(object.text.str() + "." + name);
  if (const Value *member = object.is(Kind::Dict) ? object.container->find(name) : nullptr)
    return *member;
  // The parts of a version, which is kept as a list.
  if (object.is(Kind::List) && (name == "major" || name == "minor"))
    return index(object, Value::number(name == "minor"), node.span);
  return callMethod(object, name, {node.span});
}

Value Evaluator::index(const Value &object, const Value &key, Span site) {
  if (object.is(Kind::Symbol))
    return callSymbol(object.text.str() + ".__getitem__", {site, {key}, {}});
  if (object.is(Kind::Dict)) {
    const Value *found = key.text.isKnown() ? object.container->find(key.text.str()) : nullptr;
    return found ? *found : Value::unknown(site);
  }
  const size_t size = object.container         ? object.container->items.size()
                      : object.isKnownString() ? object.text.size()
                                               : 0;
  const std::optional<size_t> place = placeOf(key, size);
  if (!place || *place == size)
    return Value::unknown(site);
  return object.container ? object.container->items[*place] : Value::string(object.text.substr(*place, 1));
}

Value Evaluator::slice(const Value &object, const Value &start, const Value &end, Span site) {
  if (!object.is(Kind::List) && !object.isKnownString())
    return Value::unknown(site);
  const size_t size = object.container ? object.container->items.size() : object.text.size();
  const std::optional<size_t> first = start.is(Kind::None) ? 0 : placeOf(start, size);
  const std::optional<size_t> last = end.is(Kind::None) ? size : placeOf(end, size);
  if (!first || !last)
    return Value::unknown(site);
  const size_t count = std::max(*first, *last) - *first;
  if (!object.container)
    return Value::string(object.text.substr(*first, count));
  const auto begin = object.container->items.begin() + *first;
  return list(std::vector<Value>(begin, begin + count));
}

std::optional<Value> Evaluator::stringMethod(const TracedText &text, const std::string &name, const Call &call) {
  const Value first = call(0);
  const llvm::StringRef source = text.str();
  if (name == "format")
    return Value::string(fieldsFormatted(text, call, dialect_));
  if (name == "join") {
    const Words parts = wordsOf(first);
    return parts.size() * text.size() > kLargestText ? Value() : Value::string(join(parts, text.str()));
  }
  if (name == "upper" || name == "to_upper" || name == "lower" || name == "to_lower")
    return Value::string(name.ends_with("upper") ? cmake::toUpper(text) : cmake::toLower(text));
  if (name.ends_with("strip")) {
    const std::string_view blanks = first.isKnownString() ? first.text.str() : kBlanks;
    const size_t start = name == "rstrip" ? 0 : source.find_first_not_of(blanks);
    return Value::string((name == "lstrip" ? text : text.substr(0, source.find_last_not_of(blanks) + 1)).substr(start));
  }
  if (name == "splitlines" || (name == "split" && first.is(Kind::None)))
    return list(splitAt(text, name == "split" ? kBlanks : "\r\n"));
  if (!first.isKnownString() || first.text.empty())
    return std::nullopt;
  if (name == "split")
    return list(splitOn(text, first.text.str(), placeOf(call(1, "maxsplit"), SIZE_MAX / 2).value_or(SIZE_MAX)));
  if (name == "replace" && source.count(first.text.str()) * call(1).text.size() <= kLargestText)
    return Value::string(replaceAll(text, first.text.str(), call(1).toText()));
  if (name == "contains")
    return Value::of(contains(Value::string(text), first));
  if (!text.isKnown())
    return std::nullopt;
  if (name == "startswith" || name == "endswith")
    return Value::of(name == "startswith" ? source.starts_with(first.text.str()) : source.ends_with(first.text.str()));
  if (name == "find" || name == "index")
    return Value::number(static_cast<int64_t>(source.find(first.text.str())));
  return std::nullopt;
}

std::optional<Value> Evaluator::containerMethod(const Value &receiver, const std::string &name, const Call &call) {
  Container &container = *receiver.container;
  const Value first = call(0);
  const auto equalsFirst = [&](const Value &item) { return compare(item, first) == std::partial_ordering::equivalent; };
  spend(container.items.size() / 16, call.span);
  if (name == "contains" || name == "has_key")
    return Value::of(contains(receiver, first));
  if (name == "length")
    return container.hasUnknownLength() ? Value() : Value::number(container.items.size());
  if (receiver.is(Kind::List)) {
    if (name == "append" || name == "add" || name == "extend" || name == "update" || name == "insert")
      extend(receiver, name == "extend" || name == "update" ? itemsOf(first) : std::vector{call(name == "insert")});
    else if (const auto found = llvm::find_if(container.items, equalsFirst); found == container.items.end())
      return name == "copy"  ? list(itemsOf(receiver))
             : name == "get" ? index(receiver, first, call.span)
                             : std::optional<Value>();
    else if (name == "index")
      return Value::number(found - container.items.begin());
    else if ((name == "remove" || name == "discard") && isInDoubt())
      *found = Value::unknown(call.span);
    else if (name == "remove" || name == "discard")
      container.items.erase(found);
    else
      return std::nullopt;
    return Value::none();
  }
  if (name == "setdefault" && !container.find(first.text.str()))
    store(receiver, first, call(1));
  if (name == "get" || name == "setdefault" || name == "pop")
    return contains(receiver, first) == false ? call(1) : index(receiver, first, call.span);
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
