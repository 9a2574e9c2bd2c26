#include "builds/edit/build_syntax.h"

#include "builds/edit/list_edits.h"
#include "text/lines.h"
#include "text/matches.h"

#include <llvm/ADT/StringExtras.h>

namespace culift {

BuildText::Context BuildSyntax::contextAt(const BuildText &text, size_t offset) const {
  size_t begin = lineAround(text.files(), text.between(offset, offset)).offset;
  while (begin > 1 && text[begin - 1] == '\n' && (text.isContinuation(begin - 2) || text.isContinuation(begin - 3)))
    begin = lineAround(text.files(), text.between(begin - 1, begin - 1)).offset;
  begin = text.skipBlanks(begin);

  BuildText::Context context;
  char quote = 0;
  std::vector<size_t> brackets;
  size_t end = begin;
  for (size_t at = begin; at < text.all().size(); ++at) {
    if (at <= offset)
      context = {{}, quote, brackets.empty() ? std::string_view::npos : brackets.back()};
    const char letter = text[at];
    if (letter == '\n' || (!quote && startsComment(text, at)))
      break;
    if (letter == '\\' && lexis.hasEscapes)
      at += text[at + 1] == '\r' ? 2 : 1;
    else if (quote)
      quote = letter == quote ? '\0' : quote;
    else if (isAnyOf(letter, lexis.quotes))
      quote = letter;
    else if (isAnyOf(letter, "([{"))
      brackets.push_back(at);
    else if (isAnyOf(letter, ")]}") && !brackets.empty())
      brackets.pop_back();
    if (!llvm::isSpace(letter))
      end = std::min(at + 1, text.all().size());
  }
  context.statement = text.between(begin, end);
  return context;
}

std::optional<Edits> BuildSyntax::removeItem(const BuildText &text, Span item, Commas commas) const {
  return cutItem(text, asListElement(text, item), commas);
}

std::optional<Edit> BuildSyntax::leaveToolkitToPath(const BuildText &text, Span root) const {
  constexpr std::string_view kCompiler = "/bin/nvcc";
  if (!text.all().substr(root.end()).starts_with(kCompiler))
    return std::nullopt;
  return Edit{text.between(root.offset, root.end() + kCompiler.size()), "nvcc"};
}

bool BuildSyntax::isInCommand(const BuildText &text, Span place) const {
  return indentationAt(text.files(), place).starts_with('\t');
}

std::string BuildSyntax::withoutBlanksAndQuotes(std::string statement) {
  std::erase_if(statement, [](char letter) { return llvm::isSpace(letter) || isAnyOf(letter, "\\\"'"); });
  return statement;
}

bool BuildSyntax::isIdle(std::string statement) const {
  statement = withoutBlanksAndQuotes(std::move(statement));
  // A = $(A), A=${A}, A=(${A[@]}) or A = A + [].
  constexpr std::string_view kCopies =
      R"(^(export)?([A-Za-z0-9_]+):?=[($]*[({]?([A-Za-z0-9_]+)(\[@])?[)}]*(\+\[,?])?$)";
  // A +=, target: A +=, A+=() or A += [].
  constexpr std::string_view kAppendsNothing = R"(^([^=:]+:)?[][A-Za-z0-9_.]+\+=(\(\)|\[,?])?$)";
  if (std::vector<std::string> groups; matches(kCopies, statement, &groups))
    return groups[2] == groups[3];
  return matches(kAppendsNothing, statement);
}

const BuildSyntax &jsonSyntax() {
  static const BuildSyntax syntax({.hasComments = false});
  return syntax;
}

} // namespace culift
