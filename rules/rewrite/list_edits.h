#pragma once

#include "rules/rewrite/build_text.h"

#include <string>

namespace culift {

using Edits = std::vector<Edit>;

/// Whether a bare comma parts the items, as in `code=[sm_80,sm_90]`. In `$(if a,b,c)` it does not.
enum class Commas { Separate, AreText };

/// Takes an item out of a list of flags or values, with its quotes and one separator, and with the statement if
/// nothing is left of that. Removals of neighbours touch, so they are made one at a time and each sees the last.
std::optional<Edits> removeItem(const BuildText &text, Span item, Commas commas = Commas::AreText);

/// Adds words after an item, laid out as that item is.
Edit insertAfter(const BuildText &text, Span item, const std::vector<std::string> &words);

/// Adds `copy`, which is spelled like `item` with all its quotes, as the next item.
Edit repeatAfter(const BuildText &text, Span item, std::string_view copy);

/// `item` with its quotes, where the string is one of a list. A string that is a whole value keeps them.
Span asListElement(const BuildText &text, Span item);

} // namespace culift
