#pragma once

#include "builds/words.h"

#include <optional>

namespace culift::make {

struct Assignment {
  TracedText name;
  std::string operation; ///< "=", ":=", "+=", "?=" or "!=".
  TracedText value;
  bool isExported = false, isOverride = false, isPrivate = false;
  bool isDefine = false; ///< The value follows, up to endef.
};

/// A line with those that continue it.
struct Line {
  TracedText raw;       ///< As a recipe sees it.
  TracedText statement; ///< Without its comment and leading blanks, and with a blank for each continuation.
  Span span;
  std::optional<Assignment> assignment; ///< What the statement is, outside a recipe.
};

std::vector<Line> splitLines(const TracedText &text);
/// With one blank for each backslash and line ending, and the blanks around them.
TracedText joinContinuations(const TracedText &text);

/// One past the reference that starts with the dollar sign at `at`.
size_t skipReference(std::string_view text, size_t at);
/// The first of `characters` that is outside references and not escaped.
size_t findOutsideReferences(std::string_view text, std::string_view characters, size_t from = 0);
/// Splits at commas outside brackets, into `most` parts at most.
Words splitArguments(const TracedText &text, size_t most = SIZE_MAX);
/// Takes a first word off the text, if it is `keyword`.
bool takeKeyword(TracedText &text, std::string_view keyword);

std::optional<Assignment> parseAssignment(TracedText text);

bool matchesPattern(std::string_view pattern, std::string_view word);
/// What stands for the % of a pattern in a word that matches it. A pattern without % matches only itself.
std::optional<TracedText> stemOf(std::string_view pattern, const TracedText &word);
TracedText withStem(const TracedText &pattern, const TracedText &stem);

} // namespace culift::make
