#pragma once

#include "model/span.h"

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
  /// Text that the reader made up, or computed from what stands at `cause`.
  explicit TracedText(std::string_view text, Span cause = {});
  /// Text as it stands in a file.
  static TracedText written(std::string_view text, Path file, size_t offset);
  static TracedText unknown(Span cause = {}) { return TracedText({&kUnknown, 1}, cause); }

  const std::string &str() const { return text_; }
  size_t size() const { return text_.size(); }
  bool empty() const { return text_.empty(); }
  bool isKnown() const { return text_.find(kUnknown) == std::string::npos; }
  const std::vector<Piece> &pieces() const { return pieces_; }

  TracedText substr(size_t start, size_t length = std::string::npos) const;
  TracedText &operator+=(const TracedText &more);
  TracedText &operator+=(std::string_view more) {
    append(more, {}, /*verbatim=*/false);
    return *this;
  }
  /// Adds `from.substr(start, length)`, without making it first. `from` must be another text.
  void appendPart(const TracedText &from, size_t start, size_t length = std::string::npos);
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
  std::vector<Piece> pieces_;
};

} // namespace culift
