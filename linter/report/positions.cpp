#include "report/positions.h"

#include "text/characters.h"
#include "text/lines.h"

#include <algorithm>

#include <fmt/format.h>

namespace culift {

Position Positions::start(Span span) {
  if (!span || !span.hasLine())
    return {};

  const uint32_t lineStart = lineAround(files_, span).offset;
  const Span before = Span::between(span.file, lineStart, std::max(lineStart, span.offset));
  return {lineNumberOf(files_, span), characterCount(files_.text(before)) + 1};
}

std::string Positions::place(Span span) {
  const Position position = start(span);
  return position.line ? fmt::format("{}:{}:{}", shownFile(span), position.line, position.column) : shownFile(span);
}

std::string shownFile(Span span) { return span ? span.file.shown() : "."; }

} // namespace culift
