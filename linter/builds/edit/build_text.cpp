#include "builds/edit/build_text.h"

#include "builds/edit/build_syntax.h"
#include "builds/systems.h"
#include "text/lines.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

namespace culift {

std::optional<BuildText> BuildText::at(const Files &files, Span place, const BuildSystem *reader) {
  if (!place || !place.hasLine() || (reader && reader->isGenerated()) || place.file.name() == "CMakeCache.txt" ||
      place.end() > files.text(place.file).size())
    return std::nullopt;
  // Make includes files of any name. What any other reader meets under an unknown name is a script.
  const BuildSystem *owner = systemOf(place.file);
  if (!owner || (owner == &buildSystem("make") && !isBuildFile(place.file)))
    owner = reader == &buildSystem("make") ? reader : &buildSystem("shell");
  if (owner->isGenerated())
    return std::nullopt;
  return BuildText(files, place.file, owner->syntax(place.file));
}

bool BuildText::hasListSyntax() const { return syntax_->lexis.hasListSyntax; }
bool BuildText::isQuote(char letter) const { return isAnyOf(letter, syntax_->lexis.quotes); }
bool BuildText::isComment(size_t offset) const { return syntax_->startsComment(*this, offset); }
BuildText::Context BuildText::contextAt(size_t offset) const { return syntax_->contextAt(*this, offset); }

Span BuildText::wordAt(size_t offset) const {
  const char outerQuote = contextAt(offset).quote;
  int depth = 0;
  size_t at = offset;
  for (; at < text_.size() && !isAnyOf(text_[at], "\r\n") && !isContinuation(at); ++at) {
    const char letter = text_[at];
    const bool nestsAngles = syntax_->lexis.nestsAngles;
    if ((letter == '\\' && syntax_->lexis.hasEscapes) ||
        (letter == '$' && !nestsAngles && isAnyOf((*this)[at + 1], "<$"))) {
      ++at;
    } else if (isQuote(letter)) {
      const size_t closing = text_.find_first_of(std::string{letter, '\n'}, at + 1);
      if ((letter == outerQuote && depth == 0) || (*this)[closing] != letter)
        break;
      at = closing;
    } else if (isAnyOf(letter, "([{") || (nestsAngles && letter == '<')) {
      ++depth;
    } else if (isAnyOf(letter, ")]}") || (nestsAngles && letter == '>')) {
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
  const bool hasPrefix = isAnyOf((*this)[span.offset - size_t{2}], syntax_->lexis.stringPrefixes);
  return between(span.offset - (hasPrefix ? 2 : 1), span.end() + 1);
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
  return (*this)[offset] == '\\' && syntax_->lexis.hasEscapes &&
         ((*this)[offset + 1] == '\n' || ((*this)[offset + 1] == '\r' && (*this)[offset + 2] == '\n'));
}

} // namespace culift
