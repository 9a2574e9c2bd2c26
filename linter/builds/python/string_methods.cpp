#include "builds/plain_values.h"
#include "builds/python/evaluator.h"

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
                     const std::optional<int64_t> position = field.empty() ? next++ : integerOf(field);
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

} // namespace

std::optional<Value> Evaluator::stringMethod(const TracedText &text, const std::string &name, const Call &call) {
  const Value first = call(0);
  const llvm::StringRef source = text.str();
  if (name == "__mod__")
    return Value::string(percentFormatted(text, first));
  if (name == "format")
    return Value::string(fieldsFormatted(text, call, dialect_));
  if (name == "join") {
    const Words parts = wordsOf(first);
    return parts.size() * text.size() > kLargestText ? Value() : Value::string(join(parts, text.str()));
  }
  if (name == "upper" || name == "to_upper" || name == "lower" || name == "to_lower")
    return Value::string(name.ends_with("upper") ? toUpper(text) : toLower(text));
  if (name.ends_with("strip")) {
    const std::string_view blanks = first.isKnownString() ? first.text.str() : kBlanks;
    const size_t start = name == "rstrip" ? 0 : source.find_first_not_of(blanks);
    return Value::string((name == "lstrip" ? text : text.substr(0, source.find_last_not_of(blanks) + 1)).substr(start));
  }
  if (name == "splitlines" || (name == "split" && first.is(Kind::None)))
    return list(splitAt(text, name == "split" ? kBlanks : "\r\n"));
  if (name == "isdigit" && text.isKnown())
    return Value::of(!text.empty() && llvm::all_of(source, llvm::isDigit));
  if ((name == "startswith" || name == "endswith") && text.isKnown() && join(wordsOf(first)).isKnown())
    return Value::of(llvm::any_of(wordsOf(first), [&](const TracedText &affix) {
      return name == "startswith" ? source.starts_with(affix.str()) : source.ends_with(affix.str());
    }));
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
  if (name == "find" || name == "index")
    return Value::number(static_cast<int64_t>(source.find(first.text.str())));
  return std::nullopt;
}

} // namespace culift::python
