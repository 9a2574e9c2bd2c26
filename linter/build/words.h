#pragma once

#include "model/traced_text.h"

#include <span>
#include <string_view>
#include <vector>

namespace culift {

using Words = std::vector<TracedText>;

constexpr std::string_view kBlanks = " \t\n\r\f\v";
constexpr bool isBlank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Splits a command line as a shell would, honouring quotes and backslashes. Nothing is expanded.
Words splitShellWords(const TracedText &line);
/// The non-empty parts between any of the separators.
Words splitAt(const TracedText &text, std::string_view separators = kBlanks);
TracedText join(std::span<const TracedText> words, std::string_view separator = " ");
TracedText trim(const TracedText &text, std::string_view blanks = kBlanks);
/// Every occurrence of `from` replaced by `to`.
TracedText replaceAll(const TracedText &text, std::string_view from, const TracedText &to);

} // namespace culift
