#pragma once

#include "text/tokens.h"

#include <span>

namespace culift {

/// A directive as written, such as "#ifdef NDEBUG".
struct PreprocessorLine {
  std::string_view keyword;
  std::span<const Token> tokens;   ///< From the #.
  std::span<const Token> operands; ///< After the keyword.

  explicit operator bool() const { return !tokens.empty(); }
  Span span() const { return tokens.front().span.through(tokens.back().span); }

  bool opensConditional() const { return keyword.starts_with("if"); }
  /// #else, or #elif and its kin.
  bool continuesConditional() const { return keyword.starts_with("el"); }
  bool closesConditional() const { return keyword == "endif"; }
  /// By how much it changes the depth of conditionals.
  int nestingStep() const { return opensConditional() ? 1 : closesConditional() ? -1 : 0; }
};

/// The directive whose # is the token `at`, if there is one. Comments at its end are no part of it.
PreprocessorLine preprocessorLineAt(std::span<const Token> tokens, size_t at);

} // namespace culift
