#include "builds/shell/syntax.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::shell {

namespace {

size_t skipQuotedAt(std::string_view text, size_t at, int depth);

bool startsCommand(llvm::StringRef text, size_t at, llvm::StringRef keyword) {
  if (!text.substr(at).starts_with(keyword))
    return false;
  const llvm::StringRef before = text.take_front(at).rtrim(" \t");
  return !before.empty() &&
         (llvm::StringRef("(;\n&|").contains(before.back()) || before.ends_with(" do") || before.ends_with(" then"));
}

/// One past the bracket that closes the one at `at`.
size_t skipBrackets(std::string_view text, size_t at, int depth) {
  const char open = text[at], close = open == '(' ? ')' : '}';
  for (int level = 0, cases = 0; at < text.size(); at = skipQuotedAt(text, at, depth + 1)) {
    if (open == '(')
      cases += static_cast<int>(startsCommand(text, at, "case ")) - static_cast<int>(startsCommand(text, at, "esac"));
    // A pattern of a `case` ends in a bracket that nothing opened.
    if (cases > 0 && level == 1 && text[at] == close)
      continue;
    level += static_cast<int>(text[at] == open) - static_cast<int>(text[at] == close);
    if (level == 0)
      return at + 1;
  }
  return text.size();
}

size_t skipQuotedAt(std::string_view text, size_t at, int depth) {
  const char c = text[at];
  if (depth > kDeepestSyntax)
    return text.size();
  if (c == '\\')
    return std::min(at + 2, text.size());
  if (c == '\'')
    return std::min(text.find('\'', at + 1), text.size() - 1) + 1;
  if (c == '$' && at + 1 < text.size() && (text[at + 1] == '(' || text[at + 1] == '{'))
    return skipBrackets(text, at + 1, depth);
  if (c != '"' && c != '`')
    return at + 1;
  for (++at; at < text.size() && text[at] != c;)
    at = text[at] == '\\' || (c == '"' && (text[at] == '$' || text[at] == '`')) ? skipQuotedAt(text, at, depth + 1)
                                                                                : at + 1;
  return std::min(at + 1, text.size());
}

class Parser {
public:
  explicit Parser(const TracedText &source) : source_(source), text_(source.str()) { advance(); }

  Script parse() {
    Script script{.body = sequence()};
    if (!token_.empty())
      fail();
    script.error = error_;
    return script;
  }

private:
  using Kind = Node::Kind;

  void skipBlanksAndComment() {
    while (at_ < text_.size()) {
      if (text_.substr(at_).starts_with("\\\n"))
        at_ += 2;
      else if (text_[at_] == '#')
        at_ = std::min(text_.find('\n', at_), text_.size());
      else if (text_[at_] != '\n' && isBlank(text_[at_]))
        ++at_;
      else
        return;
    }
  }

  size_t operatorLength() const {
    const llvm::StringRef rest = text_.substr(at_);
    const size_t digits = rest.take_while(llvm::isDigit).size();
    if (rest.substr(digits, 1).find_first_of("<>&;|()\n") != 0 || rest.starts_with("<(") || rest.starts_with(">("))
      return 0;
    for (const llvm::StringRef each : {"<<<", "<<-", "&>>", "<<", ">>", "<&", ">&", "&>", ">|", "<>", "<", ">"})
      if (rest.substr(each[0] == '&' ? 0 : digits).starts_with(each))
        return digits + each.size();
    for (const llvm::StringRef each : {";;&", "&&", "||", ";;", ";&", "|&", ";", "&", "|", "(", ")", "\n"})
      if (rest.starts_with(each))
        return each.size();
    return 0;
  }

  bool isBlankAt(size_t at) const { return at >= text_.size() || isBlank(text_[at]); }

  void scanWord() {
    while (at_ < text_.size()) {
      const llvm::StringRef before = text_.substr(start_, at_ - start_);
      // A continuation is no part of the word that it follows: `do\` is still a keyword.
      const char c = text_[text_.substr(at_).starts_with("\\\n") && isBlankAt(at_ + 2) ? at_ + 1 : at_];
      if (c == '(' && (before == "<" || before == ">" || assignmentPrefix(before) == before.size()))
        at_ = skipBrackets(text_, at_, 0);
      else if (!before.empty() && (isBlank(c) || llvm::StringRef(";&|()<>").contains(c)))
        return;
      else
        at_ = skipQuoted(text_, at_);
    }
  }

  void readHereDocuments() {
    for (const Redirection &pending : std::exchange(hereDocuments_, {})) {
      const Words marker = splitShellWords(pending.target);
      while (at_ < text_.size()) {
        const size_t start = std::exchange(at_, std::min(text_.find('\n', at_), text_.size() - 1) + 1);
        if (marker.empty() || llvm::StringRef(text_.substr(start, at_ - start)).trim() == marker[0].str())
          break;
        pending.hereDocument->appendPart(source_, start, at_ - start);
      }
    }
  }

  void advance() {
    previousEnd_ = at_;
    if (token_ == "\n")
      readHereDocuments();
    skipBlanksAndComment();
    start_ = at_;
    const size_t length = operatorLength();
    isWord_ = length == 0 && at_ < text_.size();
    at_ += length;
    if (isWord_)
      scanWord();
    token_ = text_.substr(start_, at_ - start_);
  }

  void fail() {
    if (!error_)
      error_ = source_.substr(std::min(start_, text_.size() - 1), 1).origin();
    at_ = text_.size();
    advance();
  }

  bool accept(std::string_view token) {
    if (token_ != token)
      return false;
    advance();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token))
      fail();
  }

  void skipLines() {
    while (accept("\n")) {
    }
  }

  TracedText take() {
    TracedText word = source_.substr(start_, at_ - start_);
    advance();
    return word;
  }

  bool endsSequence() const {
    return llvm::is_contained<std::string_view>(
        {"", "then", "else", "elif", "fi", "do", "done", "esac", "}", ")", ";;", ";&", ";;&"}, token_);
  }

  static Node over(Kind kind, Node child) {
    Node node{.kind = kind, .span = child.span};
    node.children.push_back(std::move(child));
    return node;
  }

  Node sequence() {
    Node node;
    for (skipLines(); !endsSequence(); skipLines()) {
      node.children.push_back(chain());
      if (!accept(";"))
        accept("&");
    }
    return node;
  }

  Node chain() {
    Node node = over(Kind::Chain, pipeline());
    while (token_ == "&&" || token_ == "||") {
      const bool followsOr = take().str() == "||";
      skipLines();
      node.children.push_back(pipeline());
      node.children.back().followsOr = followsOr;
    }
    return node.children.size() == 1 ? std::move(node.children[0]) : std::move(node);
  }

  Node pipeline() {
    if (accept("time"))
      accept("-p");
    const bool isNegated = accept("!");
    Node node = over(Kind::Pipeline, command());
    while (accept("|") || accept("|&")) {
      skipLines();
      node.children.push_back(command());
    }
    Node result = node.children.size() == 1 ? std::move(node.children[0]) : std::move(node);
    return isNegated ? over(Kind::Not, std::move(result)) : std::move(result);
  }

  Node command() {
    const size_t start = start_;
    if (++depth_ > kDeepestSyntax)
      fail();
    Node node = bareCommand();
    while (redirection(node)) {
    }
    --depth_;
    if (previousEnd_ > start)
      node.span = source_.substr(start, 1).origin();
    const Span last = source_.substr(previousEnd_ - 1, 1).origin();
    if (node.span && last.file == node.span.file && last.offset >= node.span.offset)
      node.span = node.span.through(last);
    return node;
  }

  Node bareCommand() {
    if (token_ == "(" && text_.substr(at_).starts_with('('))
      return {.kind = Kind::Arithmetic, .words = {doubleBrackets()}};
    if (accept("("))
      return over(Kind::Subshell, closedBy(")"));
    if (accept("{"))
      return closedBy("}");
    if (accept("if"))
      return conditional();
    if (token_ == "while" || token_ == "until")
      return whileLoop();
    if (accept("for") || accept("select"))
      return forLoop();
    if (accept("case"))
      return caseChoice();
    if (accept("function"))
      return function(take());
    return token_ == "[[" ? extendedTest() : simple();
  }

  Node closedBy(std::string_view token) {
    Node node = sequence();
    expect(token);
    return node;
  }

  TracedText doubleBrackets() {
    at_ = skipBrackets(text_, start_, 0);
    const TracedText whole = take();
    return whole.substr(2, whole.size() - 4);
  }

  Node conditional() {
    Node node = over(Kind::If, closedBy("then"));
    node.children.push_back(sequence());
    if (token_ == "elif") {
      token_ = "if";
      node.children.push_back(command());
    } else if (accept("else")) {
      node.children.push_back(closedBy("fi"));
    } else {
      expect("fi");
    }
    return node;
  }

  Node whileLoop() {
    const bool isUntil = take().str() == "until";
    Node test = closedBy("do");
    Node node = over(Kind::While, isUntil ? over(Kind::Not, std::move(test)) : std::move(test));
    node.children.push_back(closedBy("done"));
    return node;
  }

  Node loopBody() {
    accept(";");
    skipLines();
    expect("do");
    return closedBy("done");
  }

  /// for ((first; test; next)) is a while loop.
  Node countingLoop() {
    Words parts = splitAt(doubleBrackets(), ";");
    parts.resize(3);
    const auto part = [&](size_t index) { return Node{.kind = Kind::Arithmetic, .words = {parts[index]}}; };
    Node loop = over(Kind::While, part(1));
    loop.children.push_back(loopBody());
    loop.children.push_back(part(2));
    Node node = over(Kind::Sequence, part(0));
    node.children.push_back(std::move(loop));
    return node;
  }

  Node forLoop() {
    if (token_ == "(")
      return countingLoop();
    Node node{.kind = Kind::For, .words = {take()}};
    skipLines();
    if (!accept("in"))
      node.words.emplace_back("\"$@\"");
    else
      while (isWord_)
        node.words.push_back(take());
    node.children.push_back(loopBody());
    return node;
  }

  Node caseChoice() {
    Node node{.kind = Kind::Case, .words = {take()}};
    skipLines();
    expect("in");
    for (skipLines(); !token_.empty() && token_ != "esac"; skipLines()) {
      accept("(");
      Words patterns = {take()};
      while (accept("|"))
        patterns.push_back(take());
      expect(")");
      node.children.push_back(sequence());
      node.children.back().words = std::move(patterns);
      if (token_.starts_with(';'))
        advance();
    }
    expect("esac");
    return node;
  }

  Node function(TracedText name) {
    if (accept("("))
      expect(")");
    skipLines();
    Node node = over(Kind::Function, command());
    node.words = {std::move(name)};
    return node;
  }

  /// Between [[ and ]] operators are words, and a regular expression may hold any of them.
  Node extendedTest() {
    Node node{.kind = Kind::Simple};
    while (!token_.empty() && token_ != "]]") {
      if (!node.words.empty() && node.words.back().str() == "=~")
        for (at_ = start_; at_ < text_.size() && !isBlank(text_[at_]);)
          at_ = text_[at_] == '(' ? skipBrackets(text_, at_, 0) : skipQuoted(text_, at_);
      node.words.push_back(take());
      skipLines();
    }
    node.words.push_back(take());
    return node;
  }

  bool redirection(Node &node) {
    if (isWord_ || token_.find_first_of("<>") == std::string_view::npos)
      return false;
    llvm::StringRef operation = token_;
    Redirection result;
    if (operation.consumeInteger(10, result.descriptor))
      result.descriptor = operation.starts_with("<") ? 0 : 1;
    result.operation = operation;
    advance();
    result.target = source_.substr(start_, at_ - start_);
    if (operation == "<<" || operation == "<<-") {
      result.hereDocument = std::make_shared<TracedText>();
      hereDocuments_.push_back(result);
    }
    node.redirections.push_back(std::move(result));
    isWord_ ? advance() : fail();
    return true;
  }

  Node simple() {
    Node node{.kind = Kind::Simple};
    while (isWord_ || redirection(node))
      if (isWord_)
        node.words.push_back(take());
    if (node.words.size() == 1 && token_ == "(")
      return function(node.words[0]);
    if (node.words.empty() && node.redirections.empty())
      fail();
    return node;
  }

  const TracedText &source_;
  std::string_view text_;
  std::string_view token_;
  bool isWord_ = false;
  size_t start_ = 0, at_ = 0, previousEnd_ = 0;
  int depth_ = 0;
  std::vector<Redirection> hereDocuments_;
  std::optional<Span> error_;
};

} // namespace

Script parseScript(const TracedText &text) { return Parser(text).parse(); }

size_t skipQuoted(std::string_view text, size_t at) { return skipQuotedAt(text, at, 0); }

size_t assignmentPrefix(std::string_view word) {
  llvm::StringRef rest = llvm::StringRef(word).drop_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
  if (rest.size() == word.size() || llvm::isDigit(word[0]))
    return 0;
  if (rest.starts_with("["))
    rest = rest.split(']').second;
  return rest.consume_front("=") || rest.consume_front("+=") ? word.size() - rest.size() : 0;
}

} // namespace culift::shell
