#pragma once

#include "model/traced_text.h"

#include <vector>

namespace culift::python {

/// Meson's language is close enough to Python to share its tokens, expressions and evaluator.
enum class Dialect { Python, Meson };

struct Token {
  enum class Kind { Name, Number, String, FormatString, Operator, Newline, Indent, Dedent, End };
  Kind kind = Kind::End;
  TracedText text; ///< For a string, its value.
  Span span;
};

/// Ends with a Newline and an End. Only Python has Indent and Dedent.
std::vector<Token> tokenize(const TracedText &source, Dialect dialect);

} // namespace culift::python
