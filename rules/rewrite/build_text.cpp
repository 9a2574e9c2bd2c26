#include "rules/rewrite/build_text.h"

#include "text/lines.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace culift {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool isAnyOf(char letter, std::string_view letters) { return letters.find(letter) != kNowhere; }

Dialect dialectOf(Path file, BuildSystem system) {
  const std::string name = llvm::StringRef(file.name()).lower();
  const auto hasExtension = [&](std::initializer_list<std::string_view> extensions) {
    return std::ranges::any_of(extensions, [&](std::string_view each) { return name.ends_with(each); });
  };
  if (name == "cmakelists.txt" || hasExtension({".cmake", ".cmake.in"}))
    return Dialect::CMake;
  if (name.starts_with("meson"))
    return Dialect::Meson;
  if (hasExtension({".py"}))
    return Dialect::Python;
  if (hasExtension({".json"}))
    return Dialect::Json;
  if (hasExtension({".vcxproj", ".props", ".targets"}))
    return Dialect::Xml;
  if (hasExtension({".sh", ".bash", ".m4"}) || name.starts_with("configure"))
    return Dialect::Shell;
  const bool isMake = system == BuildSystem::Make || system == BuildSystem::Autoconf || name.starts_with("makefile") ||
                      hasExtension({".mk"});
  return isMake ? Dialect::Make : Dialect::Shell;
}

} // namespace

bool matches(std::string_view pattern, std::string_view text, std::vector<std::string> *groups) {
  llvm::SmallVector<llvm::StringRef> found;
  if (!llvm::Regex(pattern).match(text, &found))
    return false;
  if (groups)
    groups->assign(found.begin(), found.end());
  return true;
}

std::optional<BuildText> BuildText::at(const Files &files, BuildSystem system, Span place) {
  if (!place || !place.hasLine() || system == BuildSystem::CompileCommands || place.file.name() == "CMakeCache.txt" ||
      place.end() > files.text(place.file).size())
    return std::nullopt;
  return BuildText(files, place.file, dialectOf(place.file, system));
}

bool BuildText::isComment(size_t offset) const {
  if ((*this)[offset] != '#' || dialect_ == Dialect::Xml || dialect_ == Dialect::Json)
    return false;
  return dialect_ != Dialect::Shell || offset == 0 || llvm::isSpace(text_[offset - 1]);
}

size_t BuildText::endOfComment(size_t offset) const {
  const bool isBracketed = dialect_ == Dialect::CMake && text_.substr(offset).starts_with("#[[");
  return std::min(text_.find('\n', isBracketed ? text_.find("]]", offset) : offset), text_.size());
}

size_t BuildText::startOfLogicalLine(size_t offset) const {
  size_t begin = lineAround(*files_, between(offset, offset)).offset;
  while (begin > 1 && text_[begin - 1] == '\n' && (isContinuation(begin - 2) || isContinuation(begin - 3)))
    begin = lineAround(*files_, between(begin - 1, begin - 1)).offset;
  return begin;
}

// Reads one statement from `begin`, and keeps the state that held at `offset`.
BuildText::Context BuildText::scanStatement(size_t begin, size_t offset) const {
  const bool spansLines = dialect_ == Dialect::CMake || hasListSyntax();
  Context context;
  std::string_view quote;
  std::vector<size_t> brackets;
  size_t end = begin;
  for (size_t at = begin; at < text_.size(); ++at) {
    if (at <= offset)
      context = {{}, quote.empty() ? '\0' : quote.front(), brackets.empty() ? kNowhere : brackets.back()};
    const char letter = text_[at];
    if (letter == '\n' && (!spansLines || (quote.empty() && brackets.empty())))
      break;
    if (quote.empty() && isComment(at)) {
      at = endOfComment(at) - 1;
      continue;
    }
    if (letter == '\\' && dialect_ != Dialect::Xml) {
      at += (*this)[at + 1] == '\r' ? 2 : 1;
    } else if (!quote.empty()) {
      if (text_.substr(at).starts_with(quote))
        at += std::exchange(quote, {}).size() - 1;
    } else if (isQuote(letter)) {
      const bool isTriple = hasListSyntax() && (*this)[at + 1] == letter && (*this)[at + 2] == letter;
      quote = text_.substr(at, isTriple ? 3 : 1);
      at += quote.size() - 1;
    } else if (isAnyOf(letter, dialect_ == Dialect::CMake ? "(" : "([{")) {
      brackets.push_back(at);
    } else if (isAnyOf(letter, dialect_ == Dialect::CMake ? ")" : ")]}") && !brackets.empty()) {
      brackets.pop_back();
    }
    if (!llvm::isSpace(letter))
      end = std::min(at + 1, text_.size());
  }
  context.statement = between(begin, end);
  return context;
}

BuildText::Context BuildText::contextAt(size_t offset) const {
  if (dialect_ != Dialect::CMake && !hasListSyntax())
    return scanStatement(skipBlanks(startOfLogicalLine(offset)), offset);
  // Brackets and strings span lines here, so only the start of the file is sure to be outside both.
  for (size_t begin = skipSpace(lineAround(*files_, between(0, 0)).offset); begin <= offset && begin < text_.size();) {
    const Context context = scanStatement(begin, offset);
    if (offset < context.statement.end())
      return context;
    begin = skipSpace(isComment(begin) ? endOfComment(begin) : std::max<size_t>(context.statement.end(), begin + 1));
  }
  return {between(offset, offset)};
}

Span BuildText::wordAt(size_t offset) const {
  const char outerQuote = contextAt(offset).quote;
  int depth = 0;
  size_t at = offset;
  for (; at < text_.size() && !isAnyOf(text_[at], "\r\n") && !isContinuation(at); ++at) {
    const char letter = text_[at];
    const bool isCMake = dialect_ == Dialect::CMake;
    if ((letter == '\\' && dialect_ != Dialect::Xml) || (letter == '$' && !isCMake && isAnyOf((*this)[at + 1], "<$"))) {
      ++at;
    } else if (isQuote(letter)) {
      const size_t closing = text_.find_first_of(std::string{letter, '\n'}, at + 1);
      if ((letter == outerQuote && depth == 0) || (*this)[closing] != letter)
        break;
      at = closing;
    } else if (isAnyOf(letter, "([{") || (isCMake && letter == '<')) {
      ++depth;
    } else if (isAnyOf(letter, ")]}") || (isCMake && letter == '>')) {
      if (depth-- == 0)
        break;
    } else if (depth == 0 && (isAnyOf(letter, " \t;&|<>") || (!outerQuote && isComment(at)))) {
      break;
    }
  }
  return between(offset, std::min(at, text_.size()));
}

std::vector<Span> BuildText::wordsIn(Span command) const {
  std::vector<Span> words;
  for (size_t at = skipSpace(command.offset); at < command.end() && !isComment(at);
       at = skipSpace(words.back().end())) {
    const Span word = wordAt(at);
    words.push_back(word.length ? word : between(at, at + 1));
  }
  return words;
}

Span BuildText::withQuotes(Span span) const {
  const char quote = (*this)[span.offset - size_t{1}];
  if (!isQuote(quote) || (*this)[span.end()] != quote || contextAt(span.offset).quote != quote)
    return span;
  const bool hasPrefix = dialect_ == Dialect::Python && isAnyOf((*this)[span.offset - size_t{2}], "fr");
  return between(span.offset - (hasPrefix ? 2 : 1), span.end() + 1);
}

std::string BuildText::commandOf(Span statement) const {
  return llvm::StringRef(of(statement)).split('(').first.trim().lower();
}

size_t BuildText::skipBlanks(size_t offset) const {
  return std::min(text_.find_first_not_of(" \t", offset), text_.size());
}

size_t BuildText::skipBlanksBack(size_t offset) const { return text_.substr(0, offset).find_last_not_of(" \t") + 1; }

size_t BuildText::skipSpace(size_t offset, std::string_view also) const {
  while (offset < text_.size() &&
         (llvm::isSpace(text_[offset]) || isContinuation(offset) || isAnyOf(text_[offset], also)))
    ++offset;
  return offset;
}

size_t BuildText::skipSpaceBack(size_t offset, std::string_view also) const {
  while (offset > 0 &&
         (llvm::isSpace(text_[offset - 1]) || isContinuation(offset - 1) || isAnyOf(text_[offset - 1], also)))
    --offset;
  return offset;
}

bool BuildText::startsLine(size_t offset) const {
  return skipBlanksBack(offset) <= lineAround(*files_, between(offset, offset)).offset;
}

bool BuildText::endsLine(size_t offset) const {
  const size_t next = skipBlanks(offset);
  return next == text_.size() || isAnyOf(text_[next], "\r\n") || isComment(next);
}

bool BuildText::isContinuation(size_t offset) const {
  return (*this)[offset] == '\\' && dialect_ != Dialect::Xml &&
         ((*this)[offset + 1] == '\n' || ((*this)[offset + 1] == '\r' && (*this)[offset + 2] == '\n'));
}

} // namespace culift
