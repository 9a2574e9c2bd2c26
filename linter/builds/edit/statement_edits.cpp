#include "builds/edit/statement_edits.h"

#include "builds/edit/build_syntax.h"
#include "text/lines.h"
#include "text/matches.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

bool isSignificant(const BuildText &text, Span line) { return !text.endsLine(line.offset); }

/// The nearest lines that hold more than a comment. Empty at either end of the file.
Span lineBefore(const BuildText &text, Span span) {
  for (Span line = lineAround(text.files(), span); line.offset > 0 && text[line.offset - 1] == '\n';)
    if (line = lineAround(text.files(), text.between(line.offset - 1, line.offset - 1)); isSignificant(text, line))
      return line;
  return text.between(0, 0);
}

Span lineAfter(const BuildText &text, Span span) {
  for (Span line = wholeLines(text.files(), span); line.end() < text.all().size();)
    if (line = wholeLines(text.files(), line.atEnd()); isSignificant(text, line))
      return lineAround(text.files(), line);
  return text.between(text.all().size(), text.all().size());
}

std::string codeOf(const BuildText &text, Span line) {
  return llvm::StringRef(text.of(line)).split(" #").first.trim().lower();
}

bool endsBlock(const BuildText &text, Span statement, Span next) {
  if (text.syntax().lexis.endsBlocksByIndentation)
    return !next.length || indentationAt(text.files(), next).size() < indentationAt(text.files(), statement).size();
  return matches("^(endif|fi|else|elif|done|[}])([^a-z0-9_=]|$)", codeOf(text, next));
}

std::string indentedLike(const BuildText &text, Span statement, std::string_view lines) {
  const std::string indentation(indentationAt(text.files(), statement));
  return indentation + llvm::join(llvm::split(lines, '\n'), "\n" + indentation);
}

} // namespace

bool isIdleWithout(const BuildText &text, Span item) {
  const Span statement = text.contextAt(item.offset).statement;
  if (!statement.contains(item))
    return false;
  const std::string rest = fmt::format("{}{}", text.of(text.between(statement.offset, item.offset)),
                                       text.of(text.between(item.end(), statement.end())));
  return text.syntax().isIdle(rest);
}

Edit removeStatement(const BuildText &text, Span statement) {
  const Span lines = wholeLines(text.files(), statement);
  const Span before = lineBefore(text, statement);
  const Span after = lineAfter(text, statement);
  const BuildSyntax &syntax = text.syntax();
  const bool isCondition = syntax.opensCondition(codeOf(text, before));
  const bool needsBody = syntax.needsBody(codeOf(text, before));
  if (!isCondition && !needsBody)
    return {lines, ""};
  // Reaching up to the next statement keeps two fixes from emptying the block together, each unaware of the other.
  if (!endsBlock(text, statement, after))
    return {text.between(lines.offset, after.offset), std::string(text.of(text.between(lines.end(), after.offset)))};
  if (isCondition && !matches("^(else|elif)", codeOf(text, after)))
    return removeStatement(text, text.between(text.skipBlanks(before.offset),
                                              syntax.lexis.endsBlocksByIndentation ? statement.end() : after.end()));
  if (needsBody)
    return {statement, std::string(syntax.lexis.emptyStatement)};
  return {lines, ""};
}

Edit addLineAfter(const BuildText &text, Span statement, std::string_view lines) {
  const Span end = lineAround(text.files(), statement.atEnd()).atEnd();
  return {end, withLineEndingsAt(text.files(), end, "\n" + indentedLike(text, statement, lines))};
}

Edit addLineBefore(const BuildText &text, Span statement, std::string_view lines) {
  const Span start = lineAround(text.files(), statement).atStart();
  return {start, withLineEndingsAt(text.files(), start, indentedLike(text, statement, lines) + "\n")};
}

} // namespace culift
