#pragma once

#include "builds/words.h"

#include <optional>

#include <llvm/Support/Regex.h>

namespace culift::shell {

/// A regular expression of grep, sed, awk or expr.
class Pattern {
public:
  enum class Dialect { Basic, Extended, Perl, Fixed };

  struct Match {
    size_t start = 0;
    size_t end = 0;
    Words groups; ///< The whole match, then each group.
  };

  /// Nothing for one that is malformed, unknown, or too costly to match.
  static std::optional<Pattern> compile(std::string_view text, Dialect dialect, bool ignoresCase = false);

  std::optional<Match> find(const TracedText &line, size_t from = 0) const;
  /// Replaces the match of that number, or all for 0. The replacement may hold & and \1. Nothing without a match.
  std::optional<TracedText> replace(const TracedText &line, const TracedText &replacement, size_t which) const;

private:
  Pattern(llvm::Regex regex, size_t reportedGroup, bool isAnchored)
      : regex_(std::move(regex)), reportedGroup_(reportedGroup), isAnchored_(isAnchored) {}

  llvm::Regex regex_;
  size_t reportedGroup_; ///< The part between a look-behind or \K and a look-ahead.
  bool isAnchored_;
};

} // namespace culift::shell
