#include "code/block_edits.h"

#include "text/lines.h"
#include "text/tokens.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

std::string separatorAt(const Files &files, Span place) {
  if (!startsLine(files, place))
    return " ";
  return fmt::format("{}{}", lineEndingAt(files, place), indentationAt(files, place));
}

/// The end of the line of `span`, if only a comment on that line lies between.
std::optional<Span> endOfLineAfter(const Files &files, Span span) {
  const Span line = lineAround(files, span.atEnd());
  const std::vector<Token> rest = tokensIn(files, Span::between(span.file, span.end(), line.end()), Comments::Keep);
  for (const Token &token : rest)
    if (token.kind != Token::Kind::Comment || !line.contains(token.span))
      return std::nullopt;
  return line.atEnd();
}

} // namespace

bool startsLine(const Files &files, Span span) {
  return lineAround(files, span).offset + indentationAt(files, span).size() == span.offset;
}

Span withSemicolon(const Files &files, Span statement) {
  if (files.text(statement).ends_with(';'))
    return statement;
  const std::string_view text = files.text(statement.file);
  const size_t semicolon = text.find(';', statement.end());
  if (semicolon == std::string_view::npos)
    return statement;
  const std::vector<Token> next = tokensIn(files, Span::between(statement.file, statement.end(), semicolon + 1));
  return !next.empty() && next.front().text == ";" ? statement.through(next.front().span) : statement;
}

Span pastTrailingComment(const Files &files, Span span) { return endOfLineAfter(files, span).value_or(span.atEnd()); }

std::string joinedAt(const Files &files, Span place, const Statements &statements) {
  return llvm::join(statements, separatorAt(files, place));
}

Edit insertBefore(const Files &files, Span statement, const Statements &statements) {
  return {statement.atStart(), joinedAt(files, statement, statements) + separatorAt(files, statement)};
}

Edit insertAfter(const Files &files, Span statement, const Statements &statements) {
  const std::optional<Span> lineEnd = startsLine(files, statement) ? endOfLineAfter(files, statement) : std::nullopt;
  if (!lineEnd)
    return {statement.atEnd(), " " + llvm::join(statements, " ")};
  return {*lineEnd, separatorAt(files, statement) + joinedAt(files, statement, statements)};
}

Edit insertAtTop(const Files &files, const Node &block, const Statements &statements) {
  const Span brace = {block.span.file, block.span.offset, 1};
  const std::optional<Span> lineEnd = endOfLineAfter(files, brace);
  if (!lineEnd || block.children.empty())
    return {brace.atEnd(), " " + llvm::join(statements, " ")};
  const Span first = block.children.front().site;
  return {*lineEnd, separatorAt(files, first) + joinedAt(files, first, statements)};
}

Edit removeStatement(const Files &files, const Node &statement, const Node &parent) {
  const Span whole = withSemicolon(files, statement.site);
  return parent.kind == Node::Kind::Block ? Edit{removalOf(files, whole), ""} : Edit{whole, "{}"};
}

std::string unusedName(const Files &files, Span scope, std::string_view stem,
                       llvm::function_ref<bool(const std::string &)> isTaken) {
  std::set<std::string_view> names;
  std::string_view last;
  forEachToken(files, scope, Comments::Skip, [&](const Token &token) {
    if (token.text.starts_with(stem) && last != "." && last != "->")
      names.insert(token.text);
    last = token.text;
  });
  std::string name(stem);
  for (int number = 2; (isTaken && isTaken(name)) || names.contains(name); ++number)
    name = fmt::format("{}{}", stem, number);
  return name;
}

} // namespace culift
