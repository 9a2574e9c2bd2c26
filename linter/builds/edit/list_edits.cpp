#include "builds/edit/list_edits.h"

#include "builds/edit/statement_edits.h"
#include "text/lines.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

std::string_view separatorsAround(const BuildText &text, Span item, Commas commas) {
  const bool isQuoted = text.contextAt(item.offset).quote != 0;
  if (text.hasListSyntax() && !isQuoted)
    return ",";
  const bool endsCommand = !isQuoted && text.syntax().lexis.isCommandLine;
  if (commas == Commas::Separate)
    return endsCommand ? "," : ",;";
  return endsCommand ? "" : ";";
}

/// What to delete of an item that only white space parts from its neighbours.
Span cutFromWords(const BuildText &text, Span item) {
  const size_t before = text.skipBlanksBack(item.offset);
  const size_t after = text.skipBlanks(item.end());
  const bool startsLine = text.startsLine(item.offset);
  // In a command, the blank after NAME=value is what ends the value.
  if (text.syntax().isInCommand(text, item) && text[item.offset - size_t{1}] == '=' &&
      !text.contextAt(item.offset).quote)
    return item;
  if (text.isContinuation(after)) {
    if (startsLine)
      return wholeLines(text.files(), item);
    return isAnyOf(text[before - 1], "=\"(") ? text.between(item.offset, text.skipSpace(after))
                                             : text.between(before, item.end());
  }
  const bool isLast =
      text.endsLine(after) || isAnyOf(text[after], ")];<>") || text[after] == text.contextAt(item.offset).quote;
  if (!isLast)
    return text.between(item.offset, after);
  if (!startsLine)
    return text.between(before, item.end());
  const size_t previousEnd = text.skipSpaceBack(item.offset);
  const bool isContinued = text.isContinuation(text.skipBlanks(previousEnd));
  if (!isContinued && text.endsLine(after))
    return wholeLines(text.files(), item);
  const bool followsComment =
      text.of(lineAround(text.files(), text.between(previousEnd, previousEnd))).find('#') != std::string_view::npos;
  return followsComment && !isContinued ? item : text.between(previousEnd, item.end());
}

Span cutFromList(const BuildText &text, Span item, std::string_view separators) {
  const size_t after = text.skipBlanks(item.end());
  if (isAnyOf(text[after], separators)) {
    const Span withSeparator = text.between(item.offset, after + 1);
    return text.endsLine(after + 1) || text.isContinuation(text.skipBlanks(after + 1))
               ? cutFromWords(text, withSeparator)
               : text.between(item.offset, text.skipBlanks(after + 1));
  }
  const size_t previousEnd = text.skipBlanksBack(item.offset);
  if (isAnyOf(text[previousEnd - 1], separators))
    return text.between(previousEnd - 1, item.end());
  return cutFromWords(text, item);
}

/// What goes between `item` and a new neighbour.
std::string separatorAfter(const BuildText &text, Span item) {
  const bool isQuoted = text.contextAt(item.offset).quote != 0;
  const bool isElementOfList = text.hasListSyntax() && !isQuoted;
  if (!text.syntax().lexis.isCommandLine && (text[item.end()] == ';' || text[item.offset - size_t{1}] == ';' ||
                                             (text.syntax().lexis.nestsAngles && text[item.end()] == '>')))
    return ";";
  if (!text.startsLine(item.offset) || isQuoted)
    return isElementOfList ? ", " : " ";
  const bool isContinued = text.isContinuation(text.skipBlanks(text.skipSpaceBack(item.offset)));
  return fmt::format("{}{}{}",
                     isElementOfList ? ","
                     : isContinued   ? " \\"
                                     : "",
                     lineEndingAt(text.files(), item), indentationAt(text.files(), item));
}

} // namespace

Edits cutItem(const BuildText &text, Span item, Commas commas) {
  if (isIdleWithout(text, item))
    return {removeStatement(text, text.contextAt(item.offset).statement)};
  return {{cutFromList(text, item, separatorsAround(text, item, commas)), ""}};
}

Edit repeatAfter(const BuildText &text, Span item, std::string_view copy) {
  if (const std::optional<Edit> statement = text.syntax().repeatAsStatement(text, item, copy))
    return *statement;
  return {item.atEnd(), separatorAfter(text, item) + std::string(copy)};
}

Edit insertAfter(const BuildText &text, Span item, const std::vector<std::string> &words) {
  const Span element = asListElement(text, item);
  if (!text.hasListSyntax() || text.contextAt(element.offset).quote)
    return repeatAfter(text, element, llvm::join(words, separatorAfter(text, element) == ";" ? ";" : " "));
  const std::string quote(1, text[element.end() - 1] == '"' ? '"' : '\'');
  return repeatAfter(text, element, quote + llvm::join(words, quote + ", " + quote) + quote);
}

Edit repeatWithSubfolder(const BuildText &text, Span word, std::string_view name) {
  const Span item = asListElement(text, word);
  std::string copy(text.of(item));
  const size_t end = copy.find_last_not_of("\"'") + 1;
  return repeatAfter(text, item, copy.insert(end, (copy[end - 1] == '/' ? "" : "/") + std::string(name)));
}

} // namespace culift
