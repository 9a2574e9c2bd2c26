#pragma once

#include "builds/python/syntax.h"
#include "builds/words.h"

#include <map>
#include <optional>
#include <set>

namespace culift::python {

struct Container;
struct Scope;

/// Missing where it cannot be known.
using Truth = std::optional<bool>;
/// Tells the branches of unknown conditions apart; 0 outside all of them.
using Branch = unsigned;

struct Value {
  enum class Kind {
    Unknown,
    None,
    Bool,
    Number,
    String,
    List,
    Dict,
    Function,
    Symbol ///< Something from outside the project, by its dotted name.
  };

  Kind kind = Kind::Unknown;
  /// As str() gives it, for all but containers and functions. A number keeps the place of its digits.
  TracedText text = TracedText::unknown();
  Container *container = nullptr;
  const Node *function = nullptr;
  Scope *closure = nullptr;
  /// The option or environment variable that it was read from.
  std::string setting;
  /// All that an unknown value may be, where branches in doubt chose among words.
  std::vector<std::string> choices;

  static Value unknown(Span cause) { return {Kind::Unknown, TracedText::unknown(cause)}; }
  static Value none() { return {Kind::None, TracedText("None")}; }
  static Value of(Truth truth) { return truth ? Value{Kind::Bool, TracedText(*truth ? "True" : "False")} : Value(); }
  static Value string(TracedText text) { return {Kind::String, std::move(text)}; }
  static Value string(std::string_view text) { return string(TracedText(text)); }
  static Value number(double value, Span cause = {});
  static Value symbol(std::string_view name) { return {Kind::Symbol, TracedText(name)}; }

  bool is(Kind wanted) const { return kind == wanted; }
  bool isKnownString() const { return is(Kind::String) && text.isKnown(); }
  std::optional<double> toNumber() const;
  Truth truth() const;
  /// As part of a string.
  TracedText toText() const { return is(Kind::Symbol) ? TracedText::unknown() : text; }
};

/// The items of a list, or the keys and values of a dictionary. An unknown item may stand for any number of them.
struct Container {
  std::vector<Value> keys;
  std::vector<Value> items;
  Branch branch = 0; ///< Where it was made.

  Value *find(std::string_view key);
  bool hasUnknownLength() const;
};

struct Scope {
  struct Variable {
    Value value;
    Branch branch = 0; ///< Where it was last assigned.
  };

  Scope *parent = nullptr;
  std::map<std::string, Variable, std::less<>> variables;
  /// Those declared global or nonlocal.
  std::set<std::string> sharedNames;
};

/// A call, with its arguments evaluated.
struct Call {
  Span span;
  std::vector<Value> positional;
  std::map<std::string, Value, std::less<>> keywords;

  /// The argument at that position or of that name, else None.
  Value operator()(size_t position, std::string_view name = "") const;
  Value operator[](std::string_view name) const { return (*this)(SIZE_MAX, name); }
};

/// A place among `size` items, counted from the end if negative. Missing if the index is no known number.
std::optional<size_t> placeOf(const Value &index, size_t size);
/// The strings in a value and in the lists within it.
Words wordsOf(const Value &value);
/// Missing if the values cannot be compared. Lists compare item by item, and with a string as versions.
std::optional<std::partial_ordering> compare(const Value &left, const Value &right);
Truth contains(const Value &whole, const Value &part);

} // namespace culift::python
