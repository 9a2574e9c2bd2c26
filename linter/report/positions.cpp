#include "report/positions.h"

#include "text/characters.h"
#include "text/lines.h"

#include <algorithm>

#include <fmt/format.h>

namespace culift {

Position Positions::start(Span span) {
  if (!span || !span.hasLine())
    return {};
  const std::string_view text = files_.text(span.file);
  const auto [entry, added] = newlines_.try_emplace(span.file);
  std::vector<uint32_t> &newlines = entry->second;
  if (added) {
    const char newline = newlineOf(text);
    for (size_t at = text.find(newline); at != std::string_view::npos; at = text.find(newline, at + 1))
      newlines.push_back(at);
  }
  const size_t linesBefore = std::ranges::lower_bound(newlines, span.offset) - newlines.begin();
  const uint32_t lineStart = lineAround(files_, span).offset;
  const Span before = Span::between(span.file, lineStart, std::max(lineStart, span.offset));
  return {linesBefore + 1, characterCount(files_.text(before)) + 1};
}

std::string Positions::place(Span span) {
  const Position position = start(span);
  return position.line ? fmt::format("{}:{}:{}", shownFile(span), position.line, position.column) : shownFile(span);
}

std::string shownFile(Span span) { return span ? span.file.shown() : "."; }

} // namespace culift
