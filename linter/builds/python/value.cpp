#include "builds/python/value.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::python {

namespace {

using Kind = Value::Kind;
using Order = std::optional<std::partial_ordering>;

/// Lists may hold themselves, or each other many times over.
constexpr size_t kMostVisits = 20'000;
constexpr unsigned kDeepestList = 16;

void addWords(Words &words, const Value &value, unsigned depth, size_t &visits) {
  if (++visits > kMostVisits || value.is(Kind::None))
    return;
  if (!value.is(Kind::List) || depth == kDeepestList)
    return words.push_back(value.toText());
  for (const Value &item : value.container->items)
    addWords(words, item, depth + 1, visits);
}

Order compareItems(const std::vector<Value> &left, const std::vector<Value> &right) {
  for (size_t index = 0; index < std::min(left.size(), right.size()); ++index) {
    const Order order = left[index].container || right[index].container ? Order() : compare(left[index], right[index]);
    if (order != std::partial_ordering::equivalent)
      return order;
  }
  return left.size() <=> right.size();
}

std::vector<Value> itemsOrParts(const Value &value) {
  if (value.container)
    return value.container->items;
  std::vector<Value> parts;
  for (const TracedText &part : splitAt(value.text, "."))
    parts.push_back({Kind::Number, part});
  return parts;
}

} // namespace

Value Value::number(double value, Span cause) { return {Kind::Number, TracedText(fmt::format("{}", value), cause)}; }

std::optional<double> Value::toNumber() const {
  double value = 0;
  if (is(Kind::Bool))
    return text.str() == "True";
  return llvm::to_float(llvm::StringRef(text.str()).trim(), value) && std::abs(value) < 1e15 ? std::optional(value)
                                                                                             : std::nullopt;
}

Truth Value::truth() const {
  if (is(Kind::Unknown) || is(Kind::Symbol))
    return std::nullopt;
  if (container) {
    const auto isUnknown = [](const Value &item) { return item.is(Kind::Unknown); };
    return container->items.empty() ? Truth(false) : llvm::all_of(container->items, isUnknown) ? Truth() : true;
  }
  if (is(Kind::String))
    return text.size() == 1 && !text.isKnown() ? Truth() : !text.empty();
  return !is(Kind::None) && toNumber() != 0;
}

Value *Container::find(std::string_view key) {
  const auto found = llvm::find_if(keys, [&](const Value &each) { return each.text.str() == key; });
  return found == keys.end() ? nullptr : &items[found - keys.begin()];
}

bool Container::hasUnknownLength() const {
  return llvm::any_of(keys.empty() ? items : keys, [](const Value &each) { return each.is(Kind::Unknown); });
}

Value Call::operator()(size_t position, std::string_view name) const {
  if (position < positional.size())
    return positional[position];
  const auto found = keywords.find(name);
  return found == keywords.end() ? Value::none() : found->second;
}

std::optional<size_t> placeOf(const Value &index, size_t size) {
  const std::optional<double> number = index.toNumber();
  if (!number)
    return std::nullopt;
  return std::clamp<double>(*number < 0 ? *number + size : *number, 0, size);
}

Words wordsOf(const Value &value) {
  Words words;
  size_t visits = 0;
  addWords(words, value, 0, visits);
  return words;
}

Order compare(const Value &left, const Value &right) {
  const auto either = [&](Kind kind) { return left.is(kind) || right.is(kind); };
  if (const std::string &word = right.text.str(); right.isKnownString() && llvm::isAlpha(word[0])) {
    // A framework that poses as another puts its name there, and is not what nvcc's users have.
    const bool isVersion = left.is(Kind::Symbol) && left.text.str().ends_with(".__version__");
    if (isVersion || (!left.choices.empty() && !llvm::is_contained(left.choices, word)))
      return std::partial_ordering::unordered;
  }
  if (either(Kind::Unknown) || either(Kind::Symbol))
    return std::nullopt;
  if (either(Kind::None))
    return left.kind == right.kind ? std::partial_ordering::equivalent : std::partial_ordering::unordered;
  if (either(Kind::Dict) || either(Kind::Function))
    return std::nullopt;
  if (either(Kind::List))
    return compareItems(itemsOrParts(left), itemsOrParts(right));
  if (!left.text.isKnown() || !right.text.isKnown())
    return std::nullopt;
  if (either(Kind::String))
    return left.kind == right.kind ? left.text.str() <=> right.text.str() : std::partial_ordering::unordered;
  const std::optional<double> one = left.toNumber();
  const std::optional<double> other = right.toNumber();
  return one && other ? Order(*one <=> *other) : std::nullopt;
}

Truth contains(const Value &whole, const Value &part) {
  if (whole.is(Kind::String) && part.isKnownString()) {
    const bool isThere = whole.text.str().find(part.text.str()) != std::string::npos;
    return isThere || whole.text.isKnown() ? Truth(isThere) : std::nullopt;
  }
  if (!whole.container)
    return std::nullopt;
  Truth found = false;
  for (const Value &item : whole.is(Kind::Dict) ? whole.container->keys : whole.container->items) {
    const Order order = compare(item, part);
    if (order == std::partial_ordering::equivalent)
      return true;
    found = order ? found : std::nullopt;
  }
  return found;
}

} // namespace culift::python
