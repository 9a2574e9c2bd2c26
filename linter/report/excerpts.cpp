#include "report/excerpts.h"

#include "text/characters.h"
#include "text/lines.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

constexpr size_t kWidestLine = 160;
constexpr size_t kContext = 50;
constexpr std::string_view kCut = "...";

/// Moves `offset` back to the start of a UTF-8 character.
size_t characterStart(std::string_view text, size_t offset) {
  constexpr size_t kMostContinuations = 3;
  for (size_t step = 0; step < kMostContinuations && offset > 0 && (text[offset] & 0xC0) == 0x80; ++step)
    --offset;
  return offset;
}

std::string head(std::string_view text, size_t most) {
  return text.size() <= most ? printable(text) : printable(text.substr(0, characterStart(text, most))).append(kCut);
}

std::string tail(std::string_view text, size_t most) {
  return text.size() <= most ? printable(text)
                             : std::string(kCut) + printable(text.substr(characterStart(text, text.size() - most)));
}

std::vector<std::string_view> linesOf(llvm::StringRef text) {
  std::vector<std::string_view> lines;
  const char newline = newlineOf(text);
  while (!text.empty()) {
    auto [line, rest] = text.split(newline);
    line.consume_back("\r");
    lines.emplace_back(line);
    text = rest;
  }
  return lines;
}

/// Where a change lies far to the right, the text before it is cut, so that the change stays in view.
std::vector<std::string> shortened(const std::vector<std::string_view> &lines, size_t sameAtStart) {
  std::vector<std::string> shown;
  for (const std::string_view line : lines) {
    const size_t split = shown.empty() && sameAtStart > kWidestLine - kContext ? characterStart(line, sameAtStart) : 0;
    shown.push_back(tail(line.substr(0, split), kContext) + head(line.substr(split), kWidestLine));
  }
  return shown;
}

Change changeOf(Positions &positions, Span lines, std::span<const Edit> edits) {
  const Files &files = positions.files();
  std::string after;
  uint32_t copied = lines.offset;
  for (const Edit &edit : edits) {
    after += files.text(Span::between(lines.file, copied, std::max(copied, edit.span.offset)));
    after += edit.text;
    copied = std::max(copied, edit.span.end());
  }
  after += files.text(Span::between(lines.file, copied, std::max(copied, lines.end())));

  std::vector<std::string_view> removed = linesOf(files.text(lines));
  std::vector<std::string_view> added = linesOf(after);
  for (; !removed.empty() && !added.empty() && removed.back() == added.back(); added.pop_back())
    removed.pop_back();
  const auto [firstRemoved, firstAdded] = std::ranges::mismatch(removed, added);
  const size_t line = positions.start(lines).line + (firstRemoved - removed.begin());
  removed.erase(removed.begin(), firstRemoved);
  added.erase(added.begin(), firstAdded);

  size_t same = 0;
  if (!removed.empty() && !added.empty())
    same = std::ranges::mismatch(removed.front(), added.front()).in1 - removed.front().begin();
  same -= same > 0; // So that it is an offset within both lines.
  return {lines.file, line, shortened(removed, same), shortened(added, same)};
}

} // namespace

std::optional<Snippet> snippetOf(Positions &positions, Span span) {
  if (!span || !span.hasLine())
    return std::nullopt;
  const Span around = lineAround(positions.files(), span);
  const std::string_view line = positions.files().text(around);
  if (line.empty())
    return std::nullopt;
  const size_t begin = std::clamp(span.offset, around.offset, around.end()) - around.offset;
  const size_t end = std::clamp(span.end(), around.offset, around.end()) - around.offset;
  const size_t context = line.size() <= kWidestLine ? kWidestLine : kContext;
  return Snippet{positions.start(span).line, tail(line.substr(0, begin), context),
                 head(line.substr(begin, end - begin), kWidestLine), head(line.substr(end), context)};
}

std::vector<Change> changesOf(Positions &positions, const Fix &fix) {
  std::vector<Edit> edits = fix.edits;
  std::ranges::stable_sort(edits, {}, &Edit::span);
  edits.erase(std::ranges::unique(edits).begin(), edits.end());

  std::vector<Change> changes;
  for (auto first = edits.begin(); first != edits.end();) {
    Span lines = wholeLines(positions.files(), first->span);
    auto last = std::next(first);
    for (; last != edits.end() && last->span.file == lines.file && last->span.offset < lines.end(); ++last)
      lines = lines.through(wholeLines(positions.files(), last->span));
    changes.push_back(changeOf(positions, lines, {first, last}));
    first = last;
  }
  return changes;
}

} // namespace culift
