#include "builds/cmake/language/syntax.h"

#include "builds/words.h"

#include <llvm/ADT/StringExtras.h>

namespace culift::cmake {

namespace {

constexpr size_t kNone = std::string_view::npos;

bool opensBlock(std::string_view name) {
  return name == "if" || name == "foreach" || name == "while" || name == "function" || name == "macro" ||
         name == "block";
}

class Parser {
public:
  Parser(std::string_view text, Path file) : text_(text), file_(file), at_(0) {}

  ListFile parse() {
    for (skipBlanks(); at_ < text_.size() && !result_.error; skipBlanks())
      parseInvocation();
    while (!open_.empty()) {
      const Invocation &opener = result_.invocations[open_.back().latest];
      fail(opener.span.offset, "this block is never closed");
      add({.name = "end" + open_.back().name});
    }
    return std::move(result_);
  }

private:
  struct OpenBlock {
    std::string name;
    size_t latest = 0; ///< The command that opened it, or its last branch.
  };

  char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }

  void fail(size_t offset, std::string_view reason) {
    if (!result_.error)
      result_.error = {Span::between(file_, offset, offset), "CMake syntax error: " + std::string(reason)};
  }

  /// The length of the `[==[` at `at`, or 0.
  size_t bracketAt(size_t at) const {
    if (at >= text_.size() || text_[at] != '[')
      return 0;
    const size_t second = text_.find_first_not_of('=', at + 1);
    return second != kNone && text_[second] == '[' ? second + 1 - at : 0;
  }

  /// Moves past a bracket, and returns where its content ends.
  size_t skipBracket(size_t opening) {
    const size_t end = text_.find("]" + std::string(opening - 2, '=') + "]", at_ + opening);
    if (end == kNone)
      fail(at_, "this bracket is never closed");
    at_ = end == kNone ? text_.size() : end + opening;
    return std::min(end, text_.size());
  }

  void skipBlanks() {
    while (isBlank(peek()) || peek() == '#') {
      if (text_[at_++] != '#')
        continue;
      if (const size_t opening = bracketAt(at_))
        skipBracket(opening);
      else
        at_ = std::min(text_.find('\n', at_), text_.size());
    }
  }

  void parseInvocation() {
    const size_t start = at_;
    while (llvm::isAlnum(peek()) || peek() == '_')
      ++at_;
    Invocation invocation{.name = llvm::StringRef(text_.substr(start, at_ - start)).lower()};
    skipBlanks();
    if (invocation.name.empty() || peek() != '(')
      return fail(start, "expected a command");
    ++at_;
    int depth = 0;
    for (skipBlanks(); peek() != ')' || depth > 0; skipBlanks()) {
      if (at_ >= text_.size())
        return fail(start, "this command is never closed");
      depth += (peek() == '(') - (peek() == ')');
      invocation.arguments.push_back(parseArgument());
    }
    invocation.span = Span::between(file_, start, ++at_);
    add(std::move(invocation));
  }

  Argument parseArgument() {
    const size_t start = at_;
    const auto argument = [&](Argument::Kind kind, size_t first, size_t last) {
      return Argument{kind, TracedText::written(text_.substr(first, last - first), file_, first),
                      Span::between(file_, start, at_)};
    };
    if (const size_t opening = bracketAt(at_)) {
      const size_t last = skipBracket(opening);
      const std::string_view content = text_.substr(start + opening);
      const size_t newline = content.starts_with('\n') ? 1 : content.starts_with("\r\n") ? 2 : 0;
      return argument(Argument::Kind::Bracket, start + opening + newline, last);
    }
    if (peek() == '"') {
      const size_t last = closingQuote(at_);
      at_ = std::min(last + 1, text_.size());
      return argument(Argument::Kind::Quoted, start + 1, last);
    }
    if (peek() == '(' || peek() == ')')
      ++at_;
    else
      skipUnquoted();
    return argument(Argument::Kind::Unquoted, start, at_);
  }

  size_t closingQuote(size_t opening) const {
    size_t at = opening + 1;
    while (at < text_.size() && text_[at] != '"')
      at += text_[at] == '\\' ? 2 : 1;
    return std::min(at, text_.size());
  }

  /// Old code writes -Dname="a b" and $(MAKE) as one unquoted argument.
  void skipUnquoted() {
    while (at_ < text_.size() && !isBlank(peek()) && peek() != '(' && peek() != ')' && peek() != '#') {
      size_t last = at_;
      if (peek() == '\\') {
        ++last;
      } else if (peek() == '"') {
        last = closingQuote(at_);
        if (text_.substr(at_, last - at_).find_first_of("\n()#") != kNone)
          return;
      } else if (text_.substr(at_).starts_with("$(")) {
        const size_t end = text_.find_first_of(" \t\r\n()\"$", at_ + 2);
        last = end != kNone && text_[end] == ')' ? end : at_;
      }
      at_ = std::min(last + 1, text_.size());
    }
  }

  void add(Invocation invocation) {
    const size_t index = result_.invocations.size();
    const std::string_view name = invocation.name;
    const bool branches = name == "else" || name == "elseif";
    if (branches || (name.starts_with("end") && opensBlock(name.substr(3)))) {
      if (open_.empty() || open_.back().name != (branches ? "if" : name.substr(3)))
        return fail(invocation.span.offset, invocation.name + "() matches no open block");
      result_.invocations[std::exchange(open_.back().latest, index)].blockEnd = index;
      if (!branches)
        open_.pop_back();
    } else if (opensBlock(name)) {
      open_.push_back({invocation.name, index});
    }
    result_.invocations.push_back(std::move(invocation));
  }

  std::string_view text_;
  Path file_;
  size_t at_;
  std::vector<OpenBlock> open_;
  ListFile result_;
};

} // namespace

ListFile parseListFile(std::string_view text, Path file) { return Parser(text, file).parse(); }

} // namespace culift::cmake
