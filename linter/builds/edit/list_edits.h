#pragma once

#include "builds/edit/build_syntax.h"

#include <string>

namespace culift {

/// Takes an item out of a list of flags or values, with its quotes and one separator, and with the statement if
/// nothing is left of that. Removals of neighbours touch, so they are made one at a time and each sees the last.
inline std::optional<Edits> removeItem(const BuildText &text, Span item, Commas commas = Commas::AreText) {
  return text.syntax().removeItem(text, item, commas);
}
/// What the removals of all languages end in, once `item` takes in its quotes and wrappers.
Edits cutItem(const BuildText &text, Span item, Commas commas);

/// Adds words after an item, laid out as that item is.
Edit insertAfter(const BuildText &text, Span item, const std::vector<std::string> &words);

/// Adds `copy`, which is spelled like `item` with all its quotes, as the next item.
Edit repeatAfter(const BuildText &text, Span item, std::string_view copy);

/// Adds the folder `name` of the one that `word` names, as the next item.
Edit repeatWithSubfolder(const BuildText &text, Span word, std::string_view name);

inline Span asListElement(const BuildText &text, Span item) { return text.syntax().asListElement(text, item); }

} // namespace culift
