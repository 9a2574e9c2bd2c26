#pragma once

#include <string>
#include <string_view>

namespace culift {

/// How a file's text is saved. Bytes that are not UTF-8 pass through as they are.
enum class Encoding { Plain, MarkedUtf8, Utf16Little, Utf16Big };

/// Turns `bytes` into UTF-8 without a byte-order mark, and says what they were.
Encoding decode(std::string &bytes);

/// A part of a text as it is saved. A whole file is its mark, then this.
std::string encode(std::string_view text, Encoding encoding);
std::string_view markOf(Encoding encoding);

} // namespace culift
