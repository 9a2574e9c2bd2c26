// Operators, attributes and subscripts.

#include "builds/plain_values.h"
#include "builds/python/evaluator.h"

#include <cmath>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::python {

namespace {

using Kind = Value::Kind;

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
                                           integerOf(wanted[0].str()).value_or(0) <= 1)
    offer(left.setting, TracedText(wanted[0].str()));
  if (!left.setting.empty() && left.is(Kind::None) && right.is(Kind::None))
    offer(left.setting, anyOtherValue());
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
  if (left.is(Kind::List) && (name == "-" || name == "&" || name == "|"))
    return *listMethod(left, name == "-" ? "difference" : name == "&" ? "intersection" : "union", {site, {right}, {}});
  if ((name == "+" || name == "|") && left.is(Kind::Dict)) {
    Value sum = dict();
    containerMethod(sum, "update", {site, {left}, {}});
    containerMethod(sum, "update", {site, {right}, {}});
    return sum;
  }
  if (left.is(Kind::String) && name == "%")
    return *stringMethod(left.text, "__mod__", {site, {right}, {}});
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

} // namespace culift::python
