#include "builds/make/text_functions.h"

#include "builds/make/syntax.h"
#include "builds/switches.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::make {

namespace {

using Result = std::optional<TracedText>;

/// Nothing but a value that is unknown, which may stand for any number of words.
bool isUnknownList(const TracedText &word) { return word.size() == 1 && !word.isKnown(); }

/// A word for which `change` gives nothing is dropped.
template <typename Change>
Result eachWord(const TracedText &text, Change change) {
  TracedText result;
  bool isFirst = true;
  for (const TracedText &word : splitAt(text)) {
    if (const Result changed = change(word)) {
      result += std::exchange(isFirst, false) ? "" : " ";
      result += *changed;
    }
    if (result.size() > kLongestValue)
      return std::nullopt;
  }
  return result;
}

Result subst(const Words &arguments) {
  const size_t count = arguments[0].empty() ? 1 : llvm::StringRef(arguments[2].str()).count(arguments[0].str());
  if (!arguments[0].isKnown() || count * arguments[1].size() > kLongestValue)
    return std::nullopt;
  return arguments[0].empty() ? arguments[2] + arguments[1]
                              : replaceAll(arguments[2], arguments[0].str(), arguments[1]);
}

/// Without a % in its pattern, patsubst keeps the blanks between words.
Result replaceWords(const TracedText &text, std::string_view from, const TracedText &to) {
  TracedText result;
  for (size_t start = 0, end = 0; start < text.size() && result.size() <= kLongestValue; start = end + 1) {
    end = std::min(text.str().find_first_of(kBlanks, start), text.size());
    result += end > start && text.str().compare(start, end - start, from) == 0 ? to : text.substr(start, end - start);
    result.appendPart(text, end, 1);
  }
  return result;
}

Result patsubst(const Words &arguments) {
  if (arguments[0].str().find('%') == std::string::npos)
    return replaceWords(arguments[2], arguments[0].str(), arguments[1]);
  return eachWord(arguments[2], [&](const TracedText &word) -> Result {
    const Result stem = stemOf(arguments[0].str(), word);
    const TracedText changed = stem ? withStem(arguments[1], *stem) : word;
    return changed.empty() ? std::nullopt : Result(changed);
  });
}

Result findstring(const Words &arguments) {
  if (arguments[0].isKnown() && arguments[1].str().find(arguments[0].str()) != std::string::npos)
    return arguments[0];
  return isDecidable(arguments[0]) && isDecidable(arguments[1]) ? Result(TracedText()) : std::nullopt;
}

template <bool Keeps>
Result filter(const Words &arguments) {
  std::unordered_set<std::string> exact;
  Words patterns;
  for (TracedText &pattern : splitAt(arguments[0])) {
    if (pattern.str().find('%') == std::string::npos)
      exact.insert(pattern.str());
    else
      patterns.push_back(std::move(pattern));
  }
  const bool isComplete = isDecidable(arguments[0]);
  const TracedText unknown =
      isComplete ? TracedText() : arguments[0].substr(arguments[0].str().find(TracedText::kUnknown), 1);
  return eachWord(arguments[1], [&](const TracedText &word) -> Result {
    if (isUnknownList(word) && !isDecidable(word))
      return word;
    const bool matches = exact.contains(word.str()) || llvm::any_of(patterns, [&](const TracedText &pattern) {
                           return matchesPattern(pattern.str(), word.str());
                         });
    if (!matches && !isComplete)
      return unknown;
    return matches == Keeps ? Result(word) : std::nullopt;
  });
}

Result sort(const Words &arguments) {
  Words words = splitAt(arguments[0]);
  std::ranges::stable_sort(words, {}, &TracedText::str);
  const auto repeats = std::ranges::unique(words, {}, &TracedText::str);
  words.erase(repeats.begin(), repeats.end());
  return join(words);
}

/// The words numbered from `first` to `last`, counting from 1.
Result wordRange(const TracedText &firstText, const TracedText &lastText, const TracedText &text) {
  const Words words = splitAt(text);
  size_t first = 0, last = 0;
  if (!llvm::to_integer(trim(firstText).str(), first, 10) || !llvm::to_integer(trim(lastText).str(), last, 10) ||
      first == 0)
    return std::nullopt;
  const std::span<const TracedText> head = std::span(words).first(std::min(last, words.size()));
  if (llvm::any_of(head, [](const TracedText &word) { return isUnknownList(word) && !isDecidable(word); }))
    return std::nullopt;
  return join(head.subspan(std::min(first - 1, head.size())));
}

Result countWords(const Words &arguments) {
  return isDecidable(arguments[0]) ? Result(TracedText(std::to_string(splitAt(arguments[0]).size()))) : std::nullopt;
}

Result lastword(const Words &arguments) {
  const Words words = splitAt(arguments[0]);
  return words.empty() ? TracedText() : words.back();
}

size_t suffixAt(const TracedText &word) {
  const size_t at = word.str().find_last_of("./");
  return at != std::string::npos && word.str()[at] == '.' ? at : word.size();
}

Result dir(const Words &arguments) {
  return eachWord(arguments[0], [](const TracedText &word) {
    const size_t length = word.str().rfind('/') + 1;
    return length > 0 ? word.substr(0, length) : word.isKnown() ? TracedText("./") : word;
  });
}

Result notdir(const Words &arguments) {
  return eachWord(arguments[0], [](const TracedText &word) { return word.substr(word.str().rfind('/') + 1); });
}

Result suffix(const Words &arguments) {
  return eachWord(arguments[0], [](const TracedText &word) -> Result {
    return suffixAt(word) < word.size() ? word.substr(suffixAt(word)) : word.isKnown() ? Result() : word;
  });
}

Result basename(const Words &arguments) {
  return eachWord(arguments[0], [](const TracedText &word) { return word.substr(0, suffixAt(word)); });
}

Result addprefix(const Words &arguments) {
  return eachWord(arguments[1], [&](const TracedText &word) { return arguments[0] + word; });
}

Result addsuffix(const Words &arguments) {
  return eachWord(arguments[1], [&](const TracedText &word) { return word + arguments[0]; });
}

Result joinPairs(const Words &arguments) {
  Words words = splitAt(arguments[0]);
  const Words tails = splitAt(arguments[1]);
  words.resize(std::max(words.size(), tails.size()));
  for (size_t index = 0; index < tails.size(); ++index)
    words[index] += tails[index];
  return join(words);
}

struct Function {
  size_t arity;
  Result (*apply)(const Words &);
};

const Function *findFunction(std::string_view name) {
  static const std::map<std::string_view, Function> functions = {
      {"addprefix", {2, addprefix}},
      {"addsuffix", {2, addsuffix}},
      {"basename", {1, basename}},
      {"dir", {1, dir}},
      {"filter", {2, filter<true>}},
      {"filter-out", {2, filter<false>}},
      {"findstring", {2, findstring}},
      {"firstword", {1, [](const Words &given) { return wordRange(TracedText("1"), TracedText("1"), given[0]); }}},
      {"join", {2, joinPairs}},
      {"lastword", {1, lastword}},
      {"notdir", {1, notdir}},
      {"patsubst", {3, patsubst}},
      {"sort", {1, sort}},
      {"strip", {1, [](const Words &given) -> Result { return join(splitAt(given[0])); }}},
      {"subst", {3, subst}},
      {"suffix", {1, suffix}},
      {"word", {2, [](const Words &given) { return wordRange(given[0], given[0], given[1]); }}},
      {"wordlist", {3, [](const Words &given) { return wordRange(given[0], given[1], given[2]); }}},
      {"words", {1, countWords}},
  };
  const auto found = functions.find(name);
  return found == functions.end() ? nullptr : &found->second;
}

} // namespace

std::optional<size_t> textFunctionArity(std::string_view name) {
  const Function *function = findFunction(name);
  return function ? std::optional(function->arity) : std::nullopt;
}

TracedText callTextFunction(std::string_view name, const Words &arguments, Span call) {
  Result result = findFunction(name)->apply(arguments);
  return result ? std::move(*result) : TracedText::unknown(call);
}

} // namespace culift::make
