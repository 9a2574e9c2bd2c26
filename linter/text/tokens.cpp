#include "text/tokens.h"

#include <algorithm>

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

namespace culift {
namespace {

clang::LangOptions cudaDialect() {
  clang::LangOptions options;
  options.CPlusPlus = options.CPlusPlus11 = options.CPlusPlus14 = options.CPlusPlus17 = true;
  options.LineComment = options.RawStringLiterals = options.CUDA = true;
  return options;
}

Token::Kind kindOf(const clang::Token &token) {
  if (token.is(clang::tok::raw_identifier))
    return Token::Kind::Word;
  if (token.is(clang::tok::comment))
    return Token::Kind::Comment;
  if (clang::tok::isStringLiteral(token.getKind()))
    return Token::Kind::String;
  return token.isLiteral() ? Token::Kind::Number : Token::Kind::Punctuation;
}

std::vector<Token> allTokens(const Files &files, Path file) { return tokensIn(files, Span::whole(file)); }

} // namespace

std::span<const Token> tokensOf(const Files &files, Path file) { return files.derived(file, allTokens); }

std::vector<Token> tokensIn(const Files &files, Span span, Comments comments) {
  std::vector<Token> tokens;
  forEachToken(files, span, comments, [&](const Token &token) { tokens.push_back(token); });
  return tokens;
}

void forEachToken(const Files &files, Span span, Comments comments, llvm::function_ref<void(const Token &)> visit) {
  static const clang::LangOptions dialect = cudaDialect();
  const std::string_view text = files.text(span.file);
  const size_t begin = span.hasLine() ? std::min<size_t>(span.offset, text.size()) : 0;
  const size_t end = span.hasLine() ? span.end() : text.size();
  clang::Lexer lexer({}, dialect, text.begin(), text.begin() + begin, text.end());
  lexer.SetCommentRetentionState(comments == Comments::Keep);

  bool inDirective = false;
  for (clang::Token token;;) {
    lexer.LexFromRawLexer(token);
    const size_t offset = token.getLocation().getRawEncoding();
    if (token.is(clang::tok::eof) || offset >= end)
      return;
    if (token.isAtStartOfLine())
      inDirective = token.is(clang::tok::hash);
    visit({kindOf(token), text.substr(offset, token.getLength()),
           Span::between(span.file, offset, offset + token.getLength()), token.isAtStartOfLine(), inDirective});
  }
}

} // namespace culift
