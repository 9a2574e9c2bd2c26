#pragma once

#include <string>
#include <string_view>

namespace culift {

/// The number of characters, where a byte that is not UTF-8 counts as one.
size_t characterCount(std::string_view text);

/// `text` for a terminal or a page: tabs become blanks, and whatever could move the cursor, reorder the line or
/// is not UTF-8 is spelled out, as in <U+001B> and <E9>.
std::string printable(std::string_view text);

/// The cells that `printable(text)` takes up in a terminal.
size_t printedWidth(std::string_view text);

/// `text` with U+FFFD for what is not UTF-8.
std::string validUtf8(std::string_view text);

} // namespace culift
