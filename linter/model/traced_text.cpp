#include "model/traced_text.h"

#include <algorithm>

namespace culift {

TracedText::TracedText(std::string_view text, Span cause) { append(text, cause, /*verbatim=*/false); }

TracedText TracedText::written(std::string_view text, Path file, size_t offset) {
  TracedText result;
  result.append(text, Span::between(file, offset, offset + text.size()), /*verbatim=*/true);
  return result;
}

void TracedText::append(std::string_view text, Span origin, bool verbatim) {
  if (text.empty())
    return;
  const Piece piece{static_cast<uint32_t>(size()), static_cast<uint32_t>(text.size()), origin, verbatim};
  text_ += text;
  if (!pieces_.empty() && pieces_.back().verbatim == verbatim) {
    Piece &last = pieces_.back();
    if (verbatim ? last.origin.atEnd() == origin.atStart() : last.origin == origin) {
      last.length += piece.length;
      last.origin.length += verbatim ? piece.length : 0;
      return;
    }
  }
  // A text of two pieces seldom stops there.
  if (pieces_.size() == 1)
    pieces_.reserve(8);
  pieces_.push_back(piece);
}

void TracedText::appendPart(const TracedText &from, size_t start, size_t length) {
  if (start < from.size())
    text_.reserve(size() + std::min(length, from.size() - start));
  from.forEachPiece(start, length,
                    [&](std::string_view text, Span origin, bool verbatim) { append(text, origin, verbatim); });
}

TracedText TracedText::substr(size_t start, size_t length) const {
  TracedText result;
  result.appendPart(*this, start, length);
  return result;
}

TracedText &TracedText::operator+=(const TracedText &more) {
  if (&more == this)
    return *this += TracedText(more);
  if (more.empty())
    return *this;
  // Only the first piece can join one of ours; the others were kept apart once already.
  const Piece &first = more.pieces_.front();
  const uint32_t shift = size();
  append(std::string_view(more.text_).substr(0, first.length), first.origin, first.verbatim);
  text_.append(more.text_, first.length);
  auto *const added = pieces_.insert(pieces_.end(), more.pieces_.begin() + 1, more.pieces_.end());
  std::for_each(added, pieces_.end(), [&](Piece &piece) { piece.start += shift; });
  return *this;
}

Span TracedText::origin() const {
  const auto *const found = std::ranges::find_if(pieces_, [](const Piece &piece) { return bool(piece.origin); });
  return found == pieces_.end() ? Span() : found->origin;
}

Span TracedText::verbatimOrigin() const {
  return pieces_.size() == 1 && pieces_[0].verbatim ? pieces_[0].origin : Span();
}

} // namespace culift
