#pragma once

#include "model/span.h"

#include <vector>

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Token.h>
#include <llvm/ADT/DenseMap.h>

namespace culift {

/// Positions in a TokenStream; both ends belong to it.
struct TokenRange {
  int first = -1;
  int last = -1;

  explicit operator bool() const { return first >= 0 && last >= first; }
  bool contains(int index) const { return first <= index && index <= last; }
};

/// The preprocessed tokens of one pass, and the way back from them to the text of files.
class TokenStream {
public:
  TokenStream(const clang::SourceManager &sources, const clang::LangOptions &language)
      : sources_(sources), language_(language) {}

  /// `isDoubtful`: a condition that led here hangs on a macro that a missing header may define.
  void append(const clang::Token &token, bool isDoubtful);
  /// Call once, after the last token.
  void finish();

  int size() const { return static_cast<int>(tokens_.size()); }
  /// An end-of-file token outside the stream, so that looking around needs no bounds check.
  const clang::Token &operator[](int index) const { return index >= 0 && index < size() ? tokens_[index] : none_; }
  bool isDoubtful(int index) const { return doubtful_[index]; }
  /// Empty unless it is an identifier.
  llvm::StringRef word(int index) const;
  std::string spelling(TokenRange range) const;
  /// Whether it is `.` or `->`.
  bool isMemberAccess(int index) const { return (*this)[index].isOneOf(clang::tok::period, clang::tok::arrow); }
  /// Where the `.` or `->` would stand if the token named a member.
  int beforeMemberName(int index) const { return index - ((*this)[index - 1].is(clang::tok::kw_template) ? 2 : 1); }
  /// The other one of a pair of round, square or curly brackets, or -1.
  int partner(int index) const { return index >= 0 && index < size() ? partners_[index] : -1; }
  size_t deepestNesting() const { return deepestNesting_; }
  /// How many template brackets the token opens, or closes if negative.
  int angleStep(int index) const;
  /// The token that closes template arguments opening at `index`, or -1 if that reads as a comparison.
  int closingAngle(int index) const;
  /// The `)` of the arguments, if a launch's `<<<` stands at `index`; `configuration` gets what is between the
  /// chevrons.
  int launchEnd(int index, TokenRange &configuration) const;
  /// Leaves stretches out of what is parsed.
  void leaveOut(llvm::ArrayRef<TokenRange> idle);
  llvm::ArrayRef<TokenRange> kept() const { return kept_; }
  bool isKept(int index) const;
  /// Equal for streams that keep the same tokens and have the `watched` ones in the same places.
  uint64_t fingerprint(llvm::ArrayRef<int> watched) const;

  int indexOf(clang::SourceLocation location) const;
  /// The parser saw all of `range` as one token.
  void noteMerged(TokenRange range) { mergedEnds_[range.first] = range.last; }
  int endOfMerged(int index) const { return mergedEnds_.lookup_or(index, index); }
  TokenRange rangeOf(clang::SourceRange range) const;

  bool isInMainFile(int index) const;
  /// Empty for text that Clang made up.
  Path pathOf(clang::FileID file) const;
  Span spanAt(clang::SourceLocation location, unsigned length) const;
  /// Where the token's letters stand; nowhere if it was pasted together.
  Span spelled(int index) const;
  /// See Node::span and Node::site.
  Span span(TokenRange range) const;
  Span site(TokenRange range) const;
  /// Where to point at one token: its letters, or else its site.
  Span place(int index) const;

private:
  Span between(clang::SourceLocation first, clang::SourceLocation last) const;
  Span spanInMacro(clang::SourceLocation first, clang::SourceLocation last) const;

  const clang::SourceManager &sources_;
  const clang::LangOptions &language_;
  std::vector<clang::Token> tokens_;
  std::vector<bool> doubtful_;
  std::vector<int> partners_;
  std::vector<TokenRange> kept_;
  size_t deepestNesting_ = 0;
  clang::Token none_{};
  llvm::DenseMap<int, int> mergedEnds_;
  mutable llvm::DenseMap<clang::SourceLocation, int> indices_;
  mutable llvm::DenseMap<clang::FileID, Path> paths_;
};

} // namespace culift
