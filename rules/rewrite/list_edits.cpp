#include "rules/rewrite/list_edits.h"

#include "rules/rewrite/statement_edits.h"
#include "text/lines.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

bool isAnyOf(char letter, llvm::StringRef letters) { return letters.contains(letter); }

std::string_view textBefore(const BuildText &text, size_t offset) { return text.all().substr(0, offset); }

/// In Python and Meson: whether `item` is a whole element of a list, or an argument that stands for one.
bool isElement(const BuildText &text, Span item) {
  const size_t bracket = text.contextAt(item.offset).bracket;
  const bool isList =
      text[bracket] == '[' ||
      (text[bracket] == '(' && (text.dialect() == Dialect::Meson || textBefore(text, bracket).ends_with(".append")));
  return isList && (text.startsLine(item.offset) || isAnyOf(text[text.skipBlanksBack(item.offset) - 1], "[(,")) &&
         (text.endsLine(item.end()) || isAnyOf(text[text.skipBlanks(item.end())], ",])"));
}

/// `item` with the SHELL: prefix and the generator expressions that hold nothing else.
Span withCMakeWrappers(const BuildText &text, Span item) {
  if (textBefore(text, item.offset).ends_with("SHELL:") && isAnyOf(text[item.end()], "\">"))
    item = text.between(item.offset - std::string_view("SHELL:").size(), item.end());
  item = text[item.offset - size_t{2}] == ':' ? text.withQuotes(item) : item;
  if (!textBefore(text, item.offset).ends_with(">:") || text[item.end()] != '>')
    return item;
  int depth = 1;
  size_t begin = item.offset;
  while (begin > 0 && depth > 0) {
    --begin;
    depth += text[begin] == '>' ? 1 : text[begin] == '<' ? -1 : 0;
  }
  return text[begin - 1] == '$' ? withCMakeWrappers(text, text.between(begin - 1, item.end() + 1)) : item;
}

/// `item` with the separators beside it, if a pair of quotes holds nothing else.
Span withPadding(const BuildText &text, Span item) {
  const size_t begin = textBefore(text, item.offset).find_last_not_of("; ") + 1;
  const Span padded = text.between(begin, std::min(text.all().find_first_not_of("; ", item.end()), text.all().size()));
  return text.withQuotes(padded) == padded ? item : padded;
}

/// A library with the keyword that says in which builds it is linked.
Span withLinkKeyword(const BuildText &text, Span item) {
  const size_t end = text.skipSpaceBack(item.offset);
  for (const std::string_view keyword : {"debug", "optimized", "general"})
    if (textBefore(text, end).ends_with(keyword) && llvm::isSpace(text[end - keyword.size() - 1]) &&
        text.commandOf(text.contextAt(item.offset).statement).ends_with("link_libraries") &&
        text.skipSpaceBack(end - keyword.size()) >
            text.all().find('(', text.contextAt(item.offset).statement.offset) + 1)
      return text.between(end - keyword.size(), item.end());
  return item;
}

std::string_view separatorsAround(const BuildText &text, Span item, Commas commas) {
  const bool isQuoted = text.contextAt(item.offset).quote != 0;
  if (text.hasListSyntax() && !isQuoted)
    return ",";
  const bool endsCommand = !isQuoted && (text.dialect() == Dialect::Make || text.dialect() == Dialect::Shell);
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
  const bool isInCommand = text.dialect() == Dialect::Shell || indentationAt(text.files(), item).starts_with('\t');
  if (isInCommand && text[item.offset - size_t{1}] == '=' && !text.contextAt(item.offset).quote)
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

/// A Make variable named after its one value, such as GENCODE_SM50, goes with that value, and so do its uses.
std::optional<Edits> removeNamedValue(const BuildText &text, Span item) {
  const Span statement = text.contextAt(item.offset).statement;
  std::vector<std::string> groups;
  if (text.dialect() != Dialect::Make || item.end() != statement.end() ||
      !matches("^([A-Za-z_]+[0-9]{2,3})[ \t]*:?=[ \t]*$", text.of(text.between(statement.offset, item.offset)),
               &groups))
    return std::nullopt;
  const std::string &name = groups[1];
  Edits edits = {removeStatement(text, statement)};
  for (size_t at = text.all().find(name); at != std::string_view::npos; at = text.all().find(name, at + 1)) {
    const size_t end = at + name.size();
    if (at == statement.offset || llvm::isAlnum(text[end]) || text[end] == '_')
      continue;
    const bool isWholeWord = text[at - 2] == '$' && isAnyOf(text[at - 3], " \t=") && isAnyOf(text[end], ")}") &&
                             (llvm::isSpace(text[end + 1]) || text.endsLine(end + 1));
    const std::optional<Edits> use = isWholeWord ? removeItem(text, text.between(at - 2, end + 1)) : std::nullopt;
    if (!use)
      return std::nullopt;
    llvm::append_range(edits, *use);
  }
  return edits;
}

/// What goes between `item` and a new neighbour.
std::string separatorAfter(const BuildText &text, Span item) {
  const bool isQuoted = text.contextAt(item.offset).quote != 0;
  const bool isElementOfList = text.hasListSyntax() && !isQuoted;
  if (text.dialect() != Dialect::Make && text.dialect() != Dialect::Shell &&
      (text[item.end()] == ';' || text[item.offset - size_t{1}] == ';' ||
       (text.dialect() == Dialect::CMake && text[item.end()] == '>')))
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

Span asListElement(const BuildText &text, Span item) {
  const Span quoted = text.withQuotes(item);
  switch (text.dialect()) {
  case Dialect::Make:
    return quoted;
  case Dialect::Shell:
    return text[quoted.offset - size_t{1}] == '=' ? item : quoted;
  case Dialect::CMake: {
    const Span statement = text.contextAt(item.offset).statement;
    const bool isLastOfCacheEntry =
        matches("[ \t\n]CACHE[ \t\r\n]", text.of(statement)) && text[text.skipSpace(quoted.end())] != '"';
    const bool isOneValue = text.commandOf(statement).ends_with("_properties") || isLastOfCacheEntry;
    return isOneValue ? item : quoted;
  }
  case Dialect::Python:
  case Dialect::Meson:
    return isElement(text, quoted) ? quoted : item;
  default:
    return item;
  }
}

std::optional<Edits> removeItem(const BuildText &text, Span item, Commas commas) {
  item = text.dialect() == Dialect::CMake
             ? withLinkKeyword(text, asListElement(text, withPadding(text, withCMakeWrappers(text, item))))
             : asListElement(text, item);
  // Visual Studio names a library by its file.
  if (text.dialect() == Dialect::Xml && text.all().substr(item.end()).starts_with(".lib"))
    item = text.between(item.offset, item.end() + strlen(".lib"));
  if (text.hasListSyntax()) {
    const BuildText::Context context = text.contextAt(item.offset);
    // An empty string in a list would reach the compiler as an empty argument.
    const bool leavesEmptyArgument = text.withQuotes(item) != item && context.bracket != std::string_view::npos;
    if (context.quote ? leavesEmptyArgument : !isElement(text, item))
      return std::nullopt;
  }
  // A search without its name would take the next argument for it.
  if (text.dialect() == Dialect::CMake &&
      matches("find_library|helper_libs", text.commandOf(text.contextAt(item.offset).statement)))
    return std::nullopt;
  // Properties and their values come in pairs.
  if (const BuildText::Context context = text.contextAt(item.offset);
      text.dialect() == Dialect::CMake && !context.quote && text.commandOf(context.statement).ends_with("_properties"))
    return Edits{{item, R"("")"}};
  if (isIdleWithout(text, item))
    return Edits{removeStatement(text, text.contextAt(item.offset).statement)};
  if (std::optional<Edits> edits = removeNamedValue(text, item))
    return edits;
  return Edits{{cutFromList(text, item, separatorsAround(text, item, commas)), ""}};
}

Edit repeatAfter(const BuildText &text, Span item, std::string_view copy) {
  const BuildText::Context context = text.contextAt(item.offset);
  if (text.dialect() == Dialect::Python && !context.quote && textBefore(text, context.bracket).ends_with(".append"))
    return addLineAfter(text, context.statement,
                        fmt::format("{}{})", text.of(text.between(context.statement.offset, item.offset)), copy));
  return {item.atEnd(), separatorAfter(text, item) + std::string(copy)};
}

Edit insertAfter(const BuildText &text, Span item, const std::vector<std::string> &words) {
  const Span element = asListElement(text, item);
  if (!text.hasListSyntax() || text.contextAt(element.offset).quote)
    return repeatAfter(text, element, llvm::join(words, separatorAfter(text, element) == ";" ? ";" : " "));
  const std::string quote(1, text[element.end() - 1] == '"' ? '"' : '\'');
  return repeatAfter(text, element, quote + llvm::join(words, quote + ", " + quote) + quote);
}

} // namespace culift
