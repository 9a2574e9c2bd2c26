#pragma once

#include "model/traced_text.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

namespace culift {

using Words = std::vector<TracedText>;

/// A longer value of a build file is taken for unknown.
constexpr size_t kLongestValue = size_t{1} << 20;

constexpr std::string_view kBlanks = " \t\n\r\f\v";
constexpr bool isBlank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

constexpr bool isOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

/// Splits a command line as a shell would, honouring quotes and backslashes. Nothing is expanded.
Words splitShellWords(const TracedText &line);
/// The non-empty parts between any of the separators.
Words splitAt(const TracedText &text, std::string_view separators = kBlanks);
TracedText join(std::span<const TracedText> words, std::string_view separator = " ");
TracedText trim(const TracedText &text, std::string_view blanks = kBlanks);
/// Every occurrence of `from` replaced by `to`.
TracedText replaceAll(const TracedText &text, std::string_view from, const TracedText &to);

/// A file's text with "\n" for each line ending.
TracedText writtenLines(std::string_view text, Path file);
/// From the first byte of the text to its last, if one file holds both in that order; else its origin.
Span extentOf(const TracedText &text, size_t start = 0, size_t length = std::string::npos);
/// The path taken from `directory`, without "." and ".." parts. What stays of it keeps its origin.
TracedText absolutePath(Path directory, const TracedText &path);
/// What is sure of a value that is one of two: the words with which both begin and end, around an unknown.
TracedText commonGround(const TracedText &one, const TracedText &other, Span cause);

} // namespace culift
