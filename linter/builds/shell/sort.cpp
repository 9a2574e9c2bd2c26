#include "builds/shell/tools.h"

#include <algorithm>
#include <cmath>

#include <llvm/ADT/STLExtras.h>

namespace culift::shell {

namespace {

/// A stretch of fields, counted from 1, and the letters that say how to compare it.
struct Key {
  size_t first = 1;
  size_t last = std::string::npos;
  std::string letters;

  bool has(char letter) const { return letters.find(letter) != std::string::npos; }
};

constexpr std::string_view kOrderings = "Vgnr";
constexpr size_t kMostKeys = 8;

/// As in `2,2nr`. Positions within a field are not modelled.
std::optional<Key> parseKey(llvm::StringRef text, const std::string &defaultLetters) {
  Key key;
  const auto takeField = [&](size_t &field) {
    if (text.consumeInteger(10, field) || field == 0)
      return false;
    const llvm::StringRef letters = text.take_while([](char letter) { return llvm::is_contained(kOrderings, letter); });
    key.letters += letters;
    text = text.drop_front(letters.size());
    return true;
  };
  if (!takeField(key.first) || (text.consume_front(",") && !takeField(key.last)) || !text.empty())
    return std::nullopt;
  if (key.letters.empty())
    key.letters = defaultLetters;
  return key;
}

std::string textOf(const TracedText &line, const Key &key, const std::string &separator) {
  if (key.first == 1 && key.last == std::string::npos)
    return line.str();
  const Words fields = separator.empty() ? splitAt(line) : splitFields(line, separator[0]);
  const size_t end = std::min(key.last, fields.size()), start = std::min(key.first - 1, end);
  return join(std::span(fields).subspan(start, end - start), separator.empty() ? " " : separator).str();
}

double leadingNumber(const std::string &text) {
  const double number = std::strtod(text.c_str(), nullptr);
  return std::isnan(number) ? 0 : number;
}

bool precedes(const std::string &left, const std::string &right, const Key &key) {
  const std::string &a = key.has('r') ? right : left, &b = key.has('r') ? left : right;
  if (key.has('V'))
    return llvm::StringRef(a).compare_numeric(b) < 0;
  return key.has('n') || key.has('g') ? leadingNumber(a) < leadingNumber(b) : a < b;
}

} // namespace

ToolResult runSort(const ToolCall &call) {
  std::optional<ToolOptions> options = ToolOptions::parse(call.arguments, "CVcgk:nrt:u");
  std::optional<Words> lines = options ? inputLines(call, options->operands) : std::nullopt;
  if (!lines || (options->has('u') && options->has('k')))
    return std::nullopt;
  std::string letters;
  llvm::copy_if(kOrderings, std::back_inserter(letters), [&](char letter) { return options->has(letter); });
  std::vector<Key> keys;
  for (const TracedText &text : options->has('k') ? options->values['k'] : Words{TracedText("1")}) {
    const std::optional<Key> key = parseKey(text.str(), letters);
    if (!key || keys.size() == kMostKeys)
      return std::nullopt;
    keys.push_back(*key);
  }
  // Whole lines settle what the keys leave equal.
  keys.push_back({.letters = options->has('r') ? "r" : ""});

  const std::string separator = options->value('t');
  const auto isInOrder = [&](const TracedText &left, const TracedText &right) {
    for (const Key &key : keys) {
      const std::string one = textOf(left, key, separator), other = textOf(right, key, separator);
      if (const bool isBefore = precedes(one, other, key); isBefore || precedes(other, one, key))
        return isBefore;
    }
    return false;
  };
  if (options->has('C') || options->has('c'))
    return ToolOutput{{}, llvm::is_sorted(*lines, isInOrder) ? 0 : 1};
  llvm::stable_sort(*lines, isInOrder);
  if (options->has('u'))
    dropRepeats(*lines);
  return outputLines(*lines);
}

} // namespace culift::shell
