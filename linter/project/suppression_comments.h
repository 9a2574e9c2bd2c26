#pragma once

#include "model/files.h"

namespace culift {

/// A comment addressed to culift, such as `// culift: ignore[removed-api] until the driver is updated`.
struct Directive {
  enum class Kind { Line, Begin, End, File };

  Kind kind = Kind::Line;
  Span span; ///< From its opening mark to the end of the comment.
  /// It is only a part of a block comment, which deleting `span` would break.
  bool sharesBlock = false;
  std::vector<std::string> rules; ///< None means all.
  std::string firstWordOfReason;
  std::string mistake; ///< Why it cannot be obeyed, if it cannot.
};

/// In the order of the text. What merely looks like a comment, inside a string, is passed over.
std::vector<Directive> directivesIn(const Files &files, Path file);

} // namespace culift
