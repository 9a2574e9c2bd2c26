#pragma once

#include "model/files.h"

#include <string_view>

namespace culift {

/// What ends the lines of a file: a line feed, unless it has only carriage returns, which compilers also accept.
char newlineOf(std::string_view text);

/// Counted from 1; 0 for a place without a line. A file is gone through once, however often it is asked about.
size_t lineNumberOf(const Files &files, Span span);

/// The line that holds the start of `span`, without its ending.
Span lineAround(const Files &files, Span span);
/// The lines that `span` touches, with the last one's ending.
Span wholeLines(const Files &files, Span span);
/// What to delete to be rid of `span`: its lines if nothing else stands on them, else itself and a blank beside it.
Span removalOf(const Files &files, Span span);
/// The blanks that open the line of `span`.
std::string_view indentationAt(const Files &files, Span span);
/// "\r\n" or "\n", as the line of `span` ends.
std::string_view lineEndingAt(const Files &files, Span span);
/// `text` with each "\n" turned into the line ending at `span`.
std::string withLineEndingsAt(const Files &files, Span span, std::string_view text);

} // namespace culift
