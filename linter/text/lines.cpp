#include "text/lines.h"

#include <algorithm>

namespace culift {
namespace {

constexpr std::string_view kBlanks = " \t";

bool isBlank(std::string_view text) { return text.find_first_not_of(" \t\r\n") == std::string_view::npos; }

} // namespace

char newlineOf(std::string_view text) {
  return text.find('\n') == std::string_view::npos && text.find('\r') != std::string_view::npos ? '\r' : '\n';
}

size_t lineNumberOf(const Files &files, Span span) {
  if (!span || !span.hasLine())
    return 0;
  const auto newlinesOf = [](const Files &all, Path file) {
    std::vector<uint32_t> offsets;
    const std::string_view text = all.text(file);
    const char newline = newlineOf(text);
    for (size_t at = text.find(newline); at != std::string_view::npos; at = text.find(newline, at + 1))
      offsets.push_back(at);
    return offsets;
  };
  const std::vector<uint32_t> &newlines = files.derived(span.file, +newlinesOf);
  return 1 + (std::ranges::lower_bound(newlines, span.offset) - newlines.begin());
}

Span lineAround(const Files &files, Span span) {
  const std::string_view text = files.text(span.file);
  const size_t offset = std::min<size_t>(span.offset, text.size());
  size_t begin = text.substr(0, offset).rfind(newlineOf(text)) + 1;

  size_t end = std::min(text.find(newlineOf(text), offset), text.size());
  if (end > begin && text[end - 1] == '\r')
    --end;
  return Span::between(span.file, begin, end);
}

Span wholeLines(const Files &files, Span span) {
  const std::string_view text = files.text(span.file);
  const size_t newline = text.find(newlineOf(text), span.length ? span.end() - 1 : span.offset);
  return Span::between(span.file, lineAround(files, span).offset,
                       newline == std::string_view::npos ? text.size() : newline + 1);
}

Span removalOf(const Files &files, Span span) {
  const Span lines = wholeLines(files, span);
  const std::string_view before = files.text(Span::between(span.file, lines.offset, span.offset));
  const std::string_view after = files.text(Span::between(span.file, span.end(), lines.end()));
  if (isBlank(before) && isBlank(after))
    return lines;
  if (!isBlank(after) && kBlanks.find(after.front()) != std::string_view::npos)
    return Span::between(span.file, span.offset, span.end() + after.find_first_not_of(kBlanks));
  if (isBlank(before))
    return span;
  return Span::between(span.file, lines.offset + before.find_last_not_of(kBlanks) + 1, span.end());
}

std::string_view indentationAt(const Files &files, Span span) {
  const std::string_view line = files.text(lineAround(files, span));
  return line.substr(0, line.find_first_not_of(kBlanks));
}

std::string_view lineEndingAt(const Files &files, Span span) {
  const std::string_view text = files.text(span.file);
  if (newlineOf(text) == '\r')
    return "\r";
  size_t newline = text.find('\n', span.offset);
  if (newline == std::string_view::npos)
    newline = text.rfind('\n');
  return newline != std::string_view::npos && newline > 0 && text[newline - 1] == '\r' ? "\r\n" : "\n";
}

std::string withLineEndingsAt(const Files &files, Span span, std::string_view text) {
  const std::string_view ending = lineEndingAt(files, span);
  std::string result;
  for (const char letter : text) {
    if (letter == '\n' && !result.ends_with('\r'))
      result += ending;
    else
      result += letter;
  }
  return result;
}

} // namespace culift
