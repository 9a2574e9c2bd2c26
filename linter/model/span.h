#pragma once

#include "model/path.h"

#include <cstdint>

namespace culift {

/// Bytes of a file. Lines and columns are worked out when printing. Without a file it means "written nowhere".
struct Span {
  static constexpr uint32_t kWholeFile = UINT32_MAX;

  Path file;
  uint32_t offset = 0;
  uint32_t length = 0;

  /// A place without a line: a binary, or a file as a whole.
  static Span whole(Path file) { return {file, kWholeFile, 0}; }
  static Span between(Path file, size_t begin, size_t end) {
    return {file, static_cast<uint32_t>(begin), static_cast<uint32_t>(end - begin)};
  }

  explicit operator bool() const { return !file.empty(); }
  bool hasLine() const { return offset != kWholeFile; }
  uint32_t end() const { return offset + length; }
  Span atStart() const { return {file, offset, 0}; }
  Span atEnd() const { return {file, end(), 0}; }
  Span through(Span last) const { return between(file, offset, last.end()); }
  bool contains(Span inner) const { return file == inner.file && offset <= inner.offset && inner.end() <= end(); }

  auto operator<=>(const Span &) const = default;
};

} // namespace culift
