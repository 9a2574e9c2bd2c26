#include "builds/python/tokens.h"

#include "builds/words.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::python {

namespace {

using TokenKind = Token::Kind;

bool isNameByte(char c) { return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c); }

class Tokenizer {
public:
  Tokenizer(const TracedText &source, Dialect dialect)
      : source_(source), text_(source.str()), dialect_(dialect), at_(0) {}

  std::vector<Token> run() {
    while (at_ < text_.size())
      step();
    endLine();
    indentTo(0);
    add(TokenKind::End, at_);
    return std::move(tokens_);
  }

private:
  void add(TokenKind kind, size_t start) { add(kind, start, source_.substr(start, at_ - start)); }
  void add(TokenKind kind, size_t start, TracedText text) {
    tokens_.push_back({kind, std::move(text), source_.substr(start, std::max<size_t>(at_ - start, 1)).origin()});
  }

  void endLine() {
    if (std::exchange(isInLine_, false))
      add(TokenKind::Newline, at_);
  }

  void indentTo(size_t column) {
    if (column > indents_.back()) {
      indents_.push_back(column);
      add(TokenKind::Indent, at_);
    }
    for (; column < indents_.back(); indents_.pop_back())
      add(TokenKind::Dedent, at_);
  }

  void step() {
    const llvm::StringRef rest = text_.substr(at_);
    if (rest[0] == '#') {
      at_ = std::min(text_.find('\n', at_), text_.size());
    } else if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) {
      at_ += rest.find('\n') + 1;
    } else if (isBlank(rest[0])) {
      if (rest[0] == '\n' && brackets_ == 0)
        endLine();
      column_ = rest[0] == '\n' ? 0 : rest[0] == '\t' ? column_ / 8 * 8 + 8 : column_ + 1;
      ++at_;
    } else {
      if (!std::exchange(isInLine_, true) && dialect_ == Dialect::Python)
        indentTo(column_);
      token(rest);
    }
  }

  void token(llvm::StringRef rest) {
    const size_t start = at_;
    if (const size_t prefix = rest.find_first_not_of("rRbBuUfF");
        prefix <= 2 && (rest[prefix] == '\'' || rest[prefix] == '"'))
      return string(rest.take_front(prefix));
    if (isNameByte(rest[0])) {
      const bool isNumber = llvm::isDigit(rest[0]);
      while (at_ < text_.size() && (isNameByte(text_[at_]) || (isNumber && isFractionAt(at_))))
        ++at_;
      return add(isNumber ? TokenKind::Number : TokenKind::Name, start);
    }
    const llvm::StringRef pair = rest.take_front(2);
    at_ += llvm::is_contained(
               {"==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "|=", "**", "//", "->", ":=", "<<", ">>"}, pair)
               ? 2
               : 1;
    if (llvm::StringRef("([{").contains(rest[0]))
      ++brackets_;
    else if (llvm::StringRef(")]}").contains(rest[0]) && brackets_ > 0)
      --brackets_;
    add(TokenKind::Operator, start);
  }

  /// Meson calls methods on numbers.
  bool isFractionAt(size_t at) const { return text_[at] == '.' && dialect_ == Dialect::Python; }

  void string(llvm::StringRef prefix) {
    const size_t start = at_;
    at_ += prefix.size();
    const std::string triple(3, text_[at_]);
    const std::string quote = text_.substr(at_).starts_with(triple) ? triple : triple.substr(2);
    TracedText value;
    for (at_ += quote.size(); at_ < text_.size() && !text_.substr(at_).starts_with(quote); ++at_) {
      if (text_[at_] == '\n' && quote != triple)
        break;
      if (text_[at_] == '\\' && at_ + 1 < text_.size())
        escape(value, prefix.contains_insensitive('r'));
      else if (text_[at_] != '\r')
        value.appendPart(source_, at_, 1);
    }
    if (text_.substr(at_).starts_with(quote))
      at_ += quote.size();
    add(prefix.contains_insensitive('f') ? TokenKind::FormatString : TokenKind::String, start, std::move(value));
  }

  void escape(TracedText &value, bool isRaw) {
    const char c = text_[++at_];
    if (isRaw || !llvm::StringRef("nt\r\n\\'\"").contains(c))
      value.appendPart(source_, at_ - 1, 2);
    else if (c == 'n' || c == 't')
      value += c == 'n' ? "\n" : "\t";
    else if (c != '\r' && c != '\n')
      value.appendPart(source_, at_, 1);
    else if (text_.substr(at_).starts_with("\r\n"))
      ++at_;
  }

  const TracedText &source_;
  std::string_view text_;
  Dialect dialect_;
  size_t at_;
  size_t column_ = 0;
  size_t brackets_ = 0;
  bool isInLine_ = false;
  std::vector<size_t> indents_{0};
  std::vector<Token> tokens_;
};

} // namespace

std::vector<Token> tokenize(const TracedText &source, Dialect dialect) { return Tokenizer(source, dialect).run(); }

} // namespace culift::python
