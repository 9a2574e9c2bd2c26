#pragma once

#include "model/files.h"

namespace culift {

/// Both count from 1, and columns count characters. Both are 0 for a place without a line.
struct Position {
  size_t line = 0;
  size_t column = 0;
};

/// Turns offsets into lines and columns, going through each file once.
class Positions {
public:
  explicit Positions(const Files &files) : files_(files) {}

  const Files &files() const { return files_; }
  Position start(Span span);
  /// Just past the last character.
  Position end(Span span) { return start(span.hasLine() ? span.atEnd() : span); }
  /// "file:line:column", or the file alone.
  std::string place(Span span);

private:
  const Files &files_;
};

/// The file of `span` as reports spell it. What is written nowhere belongs to the project as a whole.
std::string shownFile(Span span);

} // namespace culift
