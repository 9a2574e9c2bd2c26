#include "builds/words.h"

#include <algorithm>
#include <bitset>
#include <utility>

namespace culift {

namespace {

/// The length of the backslash and line ending at `at`, or 0.
size_t continuationAt(std::string_view text, size_t at) {
  const std::string_view rest = text.substr(at);
  return rest.starts_with("\\\n") ? 2 : rest.starts_with("\\\r\n") ? 3 : 0;
}

/// The words of a text, where blanks within brackets do not count.
Words outerWords(const TracedText &text) {
  Words words;
  int depth = 0;
  size_t start = 0;
  for (size_t at = 0; at <= text.size(); ++at) {
    const char c = text.str()[at];
    depth += static_cast<int>(c == '(' || c == '{') - static_cast<int>(c == ')' || c == '}');
    if (at < text.size() && (depth > 0 || !isBlank(c)))
      continue;
    if (at > start)
      words.push_back(text.substr(start, at - start));
    start = at + 1;
  }
  return words;
}

} // namespace

Words splitShellWords(const TracedText &line) {
  const std::string &text = line.str();
  Words words;
  bool inWord = false;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (const size_t length = continuationAt(text, at); length > 0 && quote != '\'') {
      at += length - 1;
      continue;
    }
    if (!quote && isBlank(c)) {
      inWord = false;
      continue;
    }
    if (!std::exchange(inWord, true))
      words.emplace_back();
    if (quote ? c == quote : c == '"' || c == '\'') {
      quote = quote ? '\0' : c;
      continue;
    }
    if (c == '\\' && quote != '\'' && at + 1 < text.size() &&
        (!quote || std::string_view("\"\\$`").find(text[at + 1]) != std::string_view::npos))
      ++at;
    const size_t end = std::min(text.find_first_of(" \t\n\r\f\v\"'\\", at + 1), text.size());
    words.back().appendPart(line, at, end - at);
    at = end - 1;
  }
  return words;
}

Words splitAt(const TracedText &text, std::string_view separators) {
  Words words;
  std::bitset<256> separates;
  for (const unsigned char c : separators)
    separates.set(c);
  for (size_t start = 0, at = 0; at <= text.size(); ++at)
    if (at == text.size() || separates[static_cast<unsigned char>(text.str()[at])]) {
      if (at > start)
        words.emplace_back().appendPart(text, start, at - start);
      start = at + 1;
    }
  return words;
}

TracedText join(std::span<const TracedText> words, std::string_view separator) {
  TracedText result;
  for (const TracedText &word : words) {
    if (&word != words.data())
      result += separator;
    result += word;
  }
  return result;
}

TracedText trim(const TracedText &text, std::string_view blanks) {
  const size_t start = text.str().find_first_not_of(blanks);
  return start == std::string::npos ? TracedText()
                                    : text.substr(start, text.str().find_last_not_of(blanks) + 1 - start);
}

TracedText replaceAll(const TracedText &text, std::string_view from, const TracedText &to) {
  TracedText result;
  size_t start = 0;
  for (size_t at = 0; !from.empty() && (at = text.str().find(from, start)) != std::string::npos;) {
    result.appendPart(text, start, at - start);
    result += to;
    start = at + from.size();
  }
  result.appendPart(text, start);
  return result;
}

TracedText writtenLines(std::string_view text, Path file) {
  TracedText result;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find("\r\n", start), text.size());
    result += TracedText::written(text.substr(start, end - start), file, start);
    start = end + 1;
  }
  return result;
}

Span extentOf(const TracedText &text, size_t start, size_t length) {
  Span first, last;
  text.forEachPiece(start, length, [&](std::string_view, Span origin, bool) {
    first = first ? first : origin;
    last = origin;
  });
  return first && first.file == last.file && first.offset <= last.offset ? first.through(last) : first;
}

TracedText absolutePath(Path directory, const TracedText &path) {
  if (!path.isKnown())
    return path;
  const std::string &whole = (directory / path.str()).str();
  const size_t same = std::ranges::mismatch(whole, path.str()).in1 - whole.begin();
  return path.substr(0, same) + TracedText(whole.substr(same), path.origin());
}

TracedText commonGround(const TracedText &one, const TracedText &other, Span cause) {
  if (one.str() == other.str())
    return one;
  Words words = outerWords(one);
  const Words others = outerWords(other);
  const size_t shortest = std::min(words.size(), others.size());
  size_t head = 0, tail = 0;
  while (head < shortest && words[head].str() == others[head].str())
    ++head;
  while (head + tail < shortest && words.rbegin()[tail].str() == others.rbegin()[tail].str())
    ++tail;
  if (head < std::max(words.size(), others.size()))
    words.insert(words.erase(words.begin() + head, words.end() - tail), TracedText::unknown(cause));
  return join(words);
}

} // namespace culift
