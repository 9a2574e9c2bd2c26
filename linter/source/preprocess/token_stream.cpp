#include "source/preprocess/token_stream.h"

#include <clang/Basic/IdentifierTable.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/Support/xxhash.h>

namespace culift {

namespace tok = clang::tok;
using clang::SourceLocation;

void TokenStream::append(const clang::Token &token, bool isDoubtful) {
  tokens_.push_back(token);
  doubtful_.push_back(isDoubtful);
}

void TokenStream::finish() {
  none_.startToken();
  none_.setKind(tok::eof);
  partners_.assign(tokens_.size(), -1);
  // Each kind has its own stack, so that a stray parenthesis does not upset the braces.
  std::array<std::vector<int>, 3> open;
  for (int index = 0; index < size(); ++index) {
    const clang::Token &token = tokens_[index];
    std::vector<int> &stack = open[token.isOneOf(tok::l_paren, tok::r_paren)     ? 0
                                   : token.isOneOf(tok::l_square, tok::r_square) ? 1
                                                                                 : 2];
    if (token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) {
      stack.push_back(index);
      deepestNesting_ = std::max(deepestNesting_, stack.size());
    } else if (token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace) && !stack.empty()) {
      partners_[index] = stack.back();
      partners_[stack.back()] = index;
      stack.pop_back();
    }
  }
}

llvm::StringRef TokenStream::word(int index) const {
  const clang::Token &token = (*this)[index];
  return token.is(tok::identifier) ? token.getIdentifierInfo()->getName() : "";
}

std::string TokenStream::spelling(TokenRange range) const {
  std::string text;
  for (int index = range.first; index <= range.last; ++index) {
    const clang::Token &token = tokens_[index];
    if (index > range.first && token.hasLeadingSpace())
      text += ' ';
    if (token.isLiteral())
      text += clang::Lexer::getSpelling(token, sources_, language_);
    else if (const clang::IdentifierInfo *name = token.getIdentifierInfo())
      text += name->getName();
    else if (const char *mark = tok::getPunctuatorSpelling(token.getKind()))
      text += mark;
  }
  return text;
}

int TokenStream::angleStep(int index) const {
  switch ((*this)[index].getKind()) {
  case tok::less:
    return 1;
  case tok::greater:
    return -1;
  case tok::greatergreater:
    return -2;
  case tok::greatergreatergreater:
    return -3;
  default:
    return 0;
  }
}

int TokenStream::closingAngle(int index) const {
  constexpr int kLongestArguments = 2000;
  if ((*this)[index].isNot(tok::less))
    return -1;
  for (int depth = 0, at = index; at < index + kLongestArguments; ++at) {
    const clang::Token &token = (*this)[at];
    if (token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace) && partner(at) > at)
      at = partner(at);
    else if (token.isOneOf(tok::semi, tok::r_paren, tok::r_square, tok::r_brace, tok::eof))
      return -1;
    depth += angleStep(at);
    if (depth <= 0)
      return at;
  }
  return -1;
}

int TokenStream::launchEnd(int index, TokenRange &configuration) const {
  // Some editors pull the chevrons apart, which nvcc accepts.
  const bool isSplit = (*this)[index].is(tok::lessless) && (*this)[index + 1].is(tok::less);
  if ((!isSplit && (*this)[index].isNot(tok::lesslessless)) || (*this)[index - 1].is(tok::kw_operator))
    return -1;
  const int first = index + (isSplit ? 2 : 1);
  for (int at = first; !(*this)[at].isOneOf(tok::semi, tok::eof); at = std::max(at, partner(at)) + 1) {
    const bool endsSplit = (*this)[at].is(tok::greatergreater) && (*this)[at + 1].is(tok::greater);
    const int arguments = at + (endsSplit ? 2 : 1);
    if ((endsSplit || (*this)[at].is(tok::greatergreatergreater)) && (*this)[arguments].is(tok::l_paren)) {
      configuration = {first, at - 1};
      return partner(arguments);
    }
  }
  return -1;
}

void TokenStream::leaveOut(llvm::ArrayRef<TokenRange> idle) {
  int next = 0;
  for (const TokenRange range : idle) {
    kept_.push_back({next, range.first - 1});
    next = range.last + 1;
  }
  kept_.push_back({next, size() - 1});
}

bool TokenStream::isKept(int index) const {
  const auto range = std::ranges::lower_bound(kept_, index, {}, &TokenRange::last);
  return range != kept_.end() && range->contains(index);
}

uint64_t TokenStream::fingerprint(llvm::ArrayRef<int> watched) const {
  std::vector<uint32_t> shape;
  const auto add = [&](int index) {
    const clang::Token &token = tokens_[index];
    shape.push_back(token.getKind());
    // The places of names say enough, and each use of __CUDA_ARCH__ as a number would make passes differ.
    if (token.is(tok::identifier))
      shape.push_back(sources_.getDecomposedSpellingLoc(token.getLocation()).second);
  };
  llvm::for_each(watched, add);
  for (const TokenRange range : kept_)
    llvm::for_each(llvm::seq(range.first, range.last + 1), add);
  return llvm::xxh3_64bits({reinterpret_cast<const uint8_t *>(shape.data()), shape.size() * sizeof(uint32_t)});
}

bool TokenStream::isInMainFile(int index) const {
  return sources_.isInFileID(sources_.getExpansionLoc(tokens_[index].getLocation()), sources_.getMainFileID());
}

int TokenStream::indexOf(SourceLocation location) const {
  if (indices_.empty())
    for (const TokenRange range : kept_)
      for (int index = range.first; index <= range.last; ++index)
        indices_[tokens_[index].getLocation()] = index;
  return location.isValid() ? indices_.lookup_or(location, -1) : -1;
}

TokenRange TokenStream::rangeOf(clang::SourceRange range) const {
  int last = indexOf(range.getEnd());
  // The parser splits >> and >>> that close templates.
  if (last < 0 && range.getEnd().isMacroID())
    last = indexOf(sources_.getImmediateSpellingLoc(range.getEnd()));
  for (int back = 1; last < 0 && back <= 2 && range.getEnd().isValid(); ++back)
    last = indexOf(range.getEnd().getLocWithOffset(-back));
  return {indexOf(range.getBegin()), last < 0 ? last : endOfMerged(last)};
}

Path TokenStream::pathOf(clang::FileID file) const {
  const auto [entry, added] = paths_.try_emplace(file);
  if (added)
    if (const clang::OptionalFileEntryRef found = sources_.getFileEntryRefForID(file))
      entry->second = Path(found->getName());
  return entry->second;
}

Span TokenStream::spanAt(SourceLocation location, unsigned length) const {
  const auto [file, offset] = sources_.getDecomposedSpellingLoc(location);
  const Path path = pathOf(file);
  return path.empty() ? Span() : Span{path, offset, length};
}

Span TokenStream::spelled(int index) const {
  return index < 0 ? Span() : spanAt(tokens_[index].getLocation(), tokens_[index].getLength());
}

Span TokenStream::place(int index) const {
  const Span letters = spelled(index);
  return letters ? letters : site({index, index});
}

Span TokenStream::between(SourceLocation first, SourceLocation last) const {
  const int known = indexOf(last);
  const Span begin = spanAt(first, 0);
  const Span end = spanAt(last, known >= 0 ? tokens_[known].getLength()
                                           : clang::Lexer::MeasureTokenLength(last, sources_, language_));
  return begin && begin.file == end.file && begin.offset <= end.offset ? begin.through(end) : Span();
}

Span TokenStream::site(TokenRange range) const {
  if (!range)
    return {};
  return between(sources_.getExpansionLoc(tokens_[range.first].getLocation()),
                 sources_.getExpansionRange(tokens_[range.last].getLocation()).getEnd());
}

/// Climbs out of inner macros and arguments until both ends lie in one macro's body.
Span TokenStream::spanInMacro(SourceLocation first, SourceLocation last) const {
  while (first.isMacroID() && last.isMacroID()) {
    const bool inOneArgument =
        sources_.isMacroArgExpansion(first) && sources_.isMacroArgExpansion(last) &&
        sources_.getImmediateExpansionRange(first).getBegin() == sources_.getImmediateExpansionRange(last).getBegin();
    const unsigned length = clang::Lexer::MeasureTokenLength(sources_.getSpellingLoc(last), sources_, language_);
    if (inOneArgument || sources_.getFileID(first) == sources_.getFileID(last)) {
      first = sources_.getImmediateSpellingLoc(first);
      last = sources_.getImmediateSpellingLoc(last);
    } else if (last < first ? !sources_.isAtStartOfImmediateMacroExpansion(first, &first)
                            : !sources_.isAtEndOfImmediateMacroExpansion(last.getLocWithOffset(length), &last)) {
      return {};
    }
  }
  return first.isFileID() && last.isFileID() ? between(first, last) : Span();
}

Span TokenStream::span(TokenRange range) const {
  if (!range)
    return {};
  const SourceLocation first = tokens_[range.first].getLocation();
  const SourceLocation last = tokens_[range.last].getLocation();
  if (first.isFileID() && last.isFileID())
    return between(first, last);
  const clang::CharSourceRange text =
      clang::Lexer::makeFileCharRange(clang::CharSourceRange::getTokenRange(first, last), sources_, language_);
  if (text.isInvalid())
    return spanInMacro(first, last);
  return spanAt(text.getBegin(), sources_.getFileOffset(text.getEnd()) - sources_.getFileOffset(text.getBegin()));
}

} // namespace culift
