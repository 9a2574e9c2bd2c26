#include "rules/rewrite/statement_edits.h"

#include "text/lines.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

bool isIdleCMakeCall(std::string_view call) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(call, words, " \t\r\n;()\"");
  if (words.empty())
    return false;
  const std::string command = words[0].lower();
  if (command == "list" || command == "string")
    return (words.size() == 3 && words[1].ends_with("PEND")) || (words.size() == 4 && words[1] == "INSERT");
  if (command == "set")
    return words.size() == 3 && words[2] == "${" + words[1].str() + "}";
  if (command.starts_with("target_"))
    return words.size() >= 2 && llvm::all_of(llvm::drop_begin(words, 2), [](llvm::StringRef word) {
             return word == "PRIVATE" || word == "PUBLIC" || word == "INTERFACE";
           });
  return words.size() == 1 && (command.starts_with("add_") || command == "link_libraries");
}

bool isIdleAssignment(std::string statement) {
  std::erase_if(statement,
                [](char letter) { return llvm::isSpace(letter) || llvm::StringRef("\\\"'").contains(letter); });
  if (std::vector<std::string> groups;
      matches(R"(^(export)?([A-Za-z0-9_]+):?=[($]*[({]?([A-Za-z0-9_]+)(\[@])?[)}]*(\+\[,?])?$)", statement, &groups))
    return groups[2] == groups[3];
  return matches(R"(^([^=:]+:)?[][A-Za-z0-9_.]+\+=(\(\)|\[,?])?$)", statement) ||
         matches(R"(^[][A-Za-z0-9_.]+\.(append\(\)|extend\(\[,?]\))$)", statement) ||
         matches(R"(^add_(project|global)_(link_)?arguments\((\[])?,?language:[a-z]+,?\)$)", statement);
}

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

/// A test without side effects that opens a block.
bool isCondition(const BuildText &text, Span line) {
  const std::string code = codeOf(text, line);
  switch (text.dialect()) {
  case Dialect::Make:
    return matches("^ifn?(eq|def)[ \t(]", code);
  case Dialect::CMake:
    return matches(R"(^if *\(.*\)$)", code);
  case Dialect::Shell:
    return matches(R"(^if (\[|test ).*; *then$)", code);
  case Dialect::Python:
    return matches("^if .*:$", code);
  default:
    return code.starts_with("if ");
  }
}

bool needsBody(const BuildText &text, Span line) {
  const std::string code = codeOf(text, line);
  return text.dialect() == Dialect::Python
             ? code.ends_with(':')
             : text.dialect() == Dialect::Shell && matches("(^|[ ;)])(then|do|else|[{])$", code);
}

bool endsBlock(const BuildText &text, Span statement, Span next) {
  if (text.dialect() == Dialect::Python)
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
  return text.dialect() == Dialect::CMake ? isIdleCMakeCall(rest) : isIdleAssignment(rest);
}

Edit removeStatement(const BuildText &text, Span statement) {
  const Span lines = wholeLines(text.files(), statement);
  const Span before = lineBefore(text, statement);
  const Span after = lineAfter(text, statement);
  if (!isCondition(text, before) && !needsBody(text, before))
    return {lines, ""};
  // Reaching up to the next statement keeps two fixes from emptying the block together, each unaware of the other.
  if (!endsBlock(text, statement, after))
    return {text.between(lines.offset, after.offset), std::string(text.of(text.between(lines.end(), after.offset)))};
  const bool isPython = text.dialect() == Dialect::Python;
  if (isCondition(text, before) && !matches("^(else|elif)", codeOf(text, after)))
    return removeStatement(text,
                           text.between(text.skipBlanks(before.offset), isPython ? statement.end() : after.end()));
  if (needsBody(text, before))
    return {statement, isPython ? "pass" : ":"};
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
