#pragma once

#include <string>
#include <string_view>

namespace culift {

/// `word` as a POSIX shell reads it back: unchanged if that is safe, else in single quotes.
std::string shellQuoted(std::string_view word);
/// The same for a file name, with "./" before one that could be taken for an option.
std::string shellQuotedPath(std::string_view path);

} // namespace culift
