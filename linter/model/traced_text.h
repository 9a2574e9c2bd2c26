#pragma once

#include "model/span.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <string>
#include <string_view>
#include <vector>

namespace culift {

/// A string that remembers where each of its bytes was written, through any number of variables and functions.
class TracedText {
public:
  /// Stands in the text for a value that cannot be worked out, such as the output of a program.
  static constexpr char kUnknown = '\x1a';

  /// `length` bytes from `start` of the text. They are a copy of `origin` if `verbatim`, else computed from it.
  struct Piece {
    uint32_t start = 0;
    uint32_t length = 0;
    Span origin;
    bool verbatim = false;

    bool operator==(const Piece &) const = default;
  };

  TracedText() = default;
  // SmallVector does not promise this, and a vector would then copy its texts as it grows.
  TracedText(TracedText &&) noexcept = default;
  TracedText &operator=(TracedText &&) noexcept = default;
  TracedText(const TracedText &) = default;
  TracedText &operator=(const TracedText &) = default;
  ~TracedText() = default;
  /// Text that the reader made up, or computed from what stands at `cause`.
  explicit TracedText(std::string_view text, Span cause = {});
  /// Text as it stands in a file.
  static TracedText written(std::string_view text, Path file, size_t offset);
  static TracedText unknown(Span cause = {}) { return TracedText({&kUnknown, 1}, cause); }

  const std::string &str() const { return text_; }
  size_t size() const { return text_.size(); }
  bool empty() const { return text_.empty(); }
  bool isKnown() const { return text_.find(kUnknown) == std::string::npos; }
  llvm::ArrayRef<Piece> pieces() const { return pieces_; }

  TracedText substr(size_t start, size_t length = std::string::npos) const;
  TracedText &operator+=(const TracedText &more);
  TracedText &operator+=(std::string_view more) {
    append(more, {}, /*verbatim=*/false);
    return *this;
  }
  /// Adds `from.substr(start, length)`, without making it first. `from` must be another text.
  void appendPart(const TracedText &from, size_t start, size_t length = std::string::npos);
  /// Shows `visit` the text, the origin and whether it is verbatim, for each piece of `substr(start, length)`.
  template <typename Visit>
  void forEachPiece(size_t start, size_t length, const Visit &visit) const {
    if (start >= size() || length == 0)
      return;
    const size_t end = start + std::min(length, size() - start);
    for (const Piece *piece = std::ranges::upper_bound(pieces_, start, {}, &Piece::start) - 1;
         piece != pieces_.end() && piece->start < end; ++piece) {
      const size_t first = std::max<size_t>(start, piece->start);
      const size_t last = std::min<size_t>(end, piece->start + piece->length);
      const size_t offset = piece->origin.offset + first - piece->start;
      visit(std::string_view(text_).substr(first, last - first),
            piece->verbatim ? Span::between(piece->origin.file, offset, offset + last - first) : piece->origin,
            piece->verbatim);
    }
  }
  friend TracedText operator+(TracedText left, const TracedText &right) {
    left += right;
    return left;
  }

  /// Where to report it: the origin of its first piece that has one.
  Span origin() const;
  /// Where to edit it: set only if the whole text stands in a file byte for byte.
  Span verbatimOrigin() const;

  template <typename Archive, typename Self>
    requires std::is_same_v<std::remove_const_t<Self>, TracedText>
  friend void visitFields(Archive &archive, Self &self) {
    archive.transfer(self.text_);
    archive.transfer(self.pieces_);
  }

private:
  void append(std::string_view text, Span origin, bool verbatim);

  std::string text_;
  llvm::SmallVector<Piece, 1> pieces_; ///< Most words have one.
};

} // namespace culift
