#pragma once

#include "builds/edit/build_text.h"

namespace culift {

/// Whether the statement around `item` would do nothing without it, like `FLAGS +=` or `list(APPEND FLAGS)`.
bool isIdleWithout(const BuildText &text, Span item);

/// Removes a statement's lines. A conditional that holds nothing else goes too, and a block that must not be empty
/// gets its dialect's empty statement.
Edit removeStatement(const BuildText &text, Span statement);

/// Adds lines after, or before, those of `statement`, indented like it.
Edit addLineAfter(const BuildText &text, Span statement, std::string_view lines);
Edit addLineBefore(const BuildText &text, Span statement, std::string_view lines);

} // namespace culift
