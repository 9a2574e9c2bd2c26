#pragma once

#include "builds/words.h"

#include <llvm/Support/Regex.h>

namespace culift::cmake {

/// A regular expression in CMake's dialect.
class Pattern {
public:
  struct Match {
    size_t begin = 0;
    size_t end = 0;
    Words groups; ///< The whole match first.
  };

  explicit Pattern(std::string_view expression);

  bool isValid() const { return regex_.isValid(); }
  /// The first match at or after `from`, where `^` matches too, as it does for CMake.
  std::optional<Match> find(const TracedText &text, size_t from = 0) const;
  /// Every match replaced, with `\1` standing for a group. Missing if the result grows past `limit`.
  std::optional<TracedText> replace(const TracedText &text, const TracedText &replacement, size_t limit) const;

private:
  llvm::Regex regex_;
};

} // namespace culift::cmake
