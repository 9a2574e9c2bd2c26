#include "builds/python/expression_parser.h"

#include "builds/words.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::python {

namespace {

using NodeKind = Node::Kind;

constexpr size_t kNotLevel = 3;
constexpr size_t kComparisonLevel = 4;
/// Loosest first. Level 0 is the conditional expression.
const std::vector<std::vector<std::string_view>> kOperators = {{},
                                                               {"or"},
                                                               {"and"},
                                                               {},
                                                               {"==", "!=", "<", ">", "<=", ">=", "in", "is"},
                                                               {"|", "&", "^", "<<", ">>"},
                                                               {"+", "-"},
                                                               {"*", "/", "//", "%", "**"}};

} // namespace

const Token &ExpressionParser::next() {
  const Token &token = peek();
  at_ += token.kind != Token::Kind::End;
  return token;
}

bool ExpressionParser::isAt(std::string_view word, size_t ahead) const {
  const Token &token = peek(ahead);
  return (token.kind == Token::Kind::Name || token.kind == Token::Kind::Operator) && token.text.str() == word;
}

bool ExpressionParser::take(std::string_view word) {
  const bool isThere = !failed_ && isAt(word);
  at_ += isThere;
  return isThere;
}

void ExpressionParser::expect(std::string_view word) { failed_ = !take(word); }

Node ExpressionParser::node(NodeKind kind, Span start, std::vector<Node> children, TracedText text) const {
  const Span last = tokens_[at_ == 0 ? 0 : at_ - 1].span;
  return {kind, std::move(text), last.end() >= start.offset ? start.through(last) : start, std::move(children)};
}

/// The caller restores the depth.
bool ExpressionParser::goesDeeper() {
  if (!failed_ && ++depth_ > kDeepestNesting)
    failed_ = wasTooDeep_ = true;
  return !failed_;
}

bool ExpressionParser::startsExpression() const {
  if (peek().kind == Token::Kind::Operator)
    return llvm::is_contained({"(", "[", "{", "-", "+", "*", "~", ".", "..."}, peek().text.str());
  return peek().kind < Token::Kind::Operator && !isAt("in");
}

Node ExpressionParser::expressions(size_t level) {
  const Span start = peek().span;
  const auto one = [&] { return level == 0 ? expression() : operation(level); };
  Node first = one();
  if (!isAt(","))
    return first;
  std::vector<Node> items = nodes(std::move(first));
  while (take(",") && startsExpression())
    items.push_back(one());
  return node(NodeKind::List, start, std::move(items));
}

Node ExpressionParser::expression() {
  const llvm::SaveAndRestore outer(depth_);
  const Span start = peek().span;
  if (!goesDeeper())
    return {};
  if (dialect_ == Dialect::Python && take("lambda")) {
    std::vector<Node> parts = arguments(":", false);
    parts.push_back(node(NodeKind::Jump, start, nodes(expression()), TracedText("return")));
    return node(NodeKind::Function, start, std::move(parts));
  }
  Node first = operation(1);
  if (take(":="))
    return node(NodeKind::Assignment, start, nodes(std::move(first), expression()), TracedText("="));
  if (!take(dialect_ == Dialect::Python ? "if" : "?"))
    return first;
  Node second = operation(1);
  expect(dialect_ == Dialect::Python ? "else" : ":");
  if (dialect_ == Dialect::Python)
    std::swap(first, second);
  return node(NodeKind::If, start, nodes(std::move(first), std::move(second), expression()));
}

Node ExpressionParser::expressionBefore(std::string_view stops) {
  const auto isAtAny = [&](std::string_view marks) {
    return peek().kind == Token::Kind::Operator && peek().text.size() == 1 &&
           marks.find(peek().text.str()) != std::string_view::npos;
  };
  if (failed_ || dialect_ != Dialect::Python)
    return expression();
  const size_t start = at_;
  const Span first = peek().span;
  Node parsed = expression();
  if (wasTooDeep_ || (!failed_ && (isAtAny(stops) || isAt("for") || peek().kind >= Token::Kind::Newline)))
    return parsed;
  at_ = start;
  for (int depth = 0; peek().kind < Token::Kind::Newline && (depth > 0 || !(isAtAny(stops) || isAtAny(")]}"))); next())
    depth += isAtAny("([{") - isAtAny(")]}");
  failed_ = at_ == start;
  return node(NodeKind::Missing, first, {});
}

std::optional<TracedText> ExpressionParser::takeOperator(size_t level) {
  if (level == kComparisonLevel && isAt("not") && isAt("in", 1) && take("not") && take("in"))
    return TracedText("not in");
  for (const std::string_view each : kOperators[level])
    if (take(each))
      return TracedText(each == "is" && take("not") ? "is not" : each);
  return std::nullopt;
}

Node ExpressionParser::operation(size_t level) {
  const llvm::SaveAndRestore outer(depth_);
  const Token &start = peek();
  const bool isLast = level == kOperators.size();
  if ((level == kNotLevel && take("not")) || (isLast && (take("-") || take("+") || take("~"))))
    return goesDeeper() ? node(NodeKind::Operation, start.span, nodes(operation(level)), start.text) : Node();
  if (isLast && (take("*") || take("**")))
    return goesDeeper() ? node(NodeKind::Star, start.span, nodes(operation(level)), start.text) : Node();
  if (isLast)
    return postfix();
  Node left = operation(level + 1);
  for (unsigned count = 0; const std::optional<TracedText> name = takeOperator(level); ++count) {
    if (!goesDeeper())
      break;
    Node right = operation(level + 1);
    // In `a < b < c` the second comparison starts from b.
    if (level == kComparisonLevel && count > 0) {
      const Node &middle = left.children.back();
      Node again = middle.kind == NodeKind::Name ? Node{NodeKind::Name, middle.text, middle.span, {}} : Node();
      right = node(NodeKind::Operation, start.span, nodes(std::move(again), std::move(right)), *name);
    }
    left = node(NodeKind::Operation, start.span, nodes(std::move(left), std::move(right)),
                level == kComparisonLevel && count > 0 ? TracedText("and") : *name);
  }
  return left;
}

Node ExpressionParser::postfix() {
  const llvm::SaveAndRestore outer(depth_);
  const Span start = peek().span;
  Node object = atom();
  while ((isAt(".") || isAt("(") || isAt("[")) && goesDeeper()) {
    if (take(".")) {
      failed_ = peek().kind != Token::Kind::Name;
      const TracedText name = failed_ ? TracedText() : next().text;
      object = node(NodeKind::Attribute, start, nodes(std::move(object)), name);
    } else if (take("(")) {
      std::vector<Node> parts = arguments(")", false);
      parts.insert(parts.begin(), std::move(object));
      object = node(NodeKind::Call, start, std::move(parts));
    } else {
      object = subscript(std::move(object));
    }
  }
  return object;
}

Node ExpressionParser::subscript(Node object) {
  const Span start = object.span;
  expect("[");
  std::vector<Node> parts = nodes(std::move(object), isAt(":") ? Node() : expressions());
  while (take(":"))
    parts.push_back(isAt(":") || isAt("]") ? Node() : expression());
  expect("]");
  const NodeKind kind = parts.size() == 2 ? NodeKind::Index : parts.size() == 3 ? NodeKind::Slice : NodeKind::Missing;
  return node(kind, start, std::move(parts));
}

std::vector<Node> ExpressionParser::arguments(std::string_view closing, bool areParameters) {
  std::vector<Node> all;
  while (!failed_ && !isAt(closing)) {
    const Span start = peek().span;
    if (areParameters && (isAt("*") || isAt("/")) && (isAt(",", 1) || isAt(closing, 1))) {
      next();
    } else {
      Node argument = expressionBefore(",):=");
      if (areParameters && take(":"))
        expressionBefore(",)=");
      if (take(dialect_ == Dialect::Python ? "=" : ":"))
        argument = node(NodeKind::Keyword, start, nodes(expressionBefore(",):")), argument.text);
      all.push_back(isAt("for") ? comprehension(std::move(argument)) : std::move(argument));
    }
    if (!take(","))
      break;
  }
  expect(closing);
  return all;
}

Node ExpressionParser::atom() {
  const Token &token = peek();
  if (failed_)
    return {};
  if (token.kind == Token::Kind::String || token.kind == Token::Kind::FormatString)
    return strings();
  if (token.kind == Token::Kind::Name || token.kind == Token::Kind::Number)
    return {token.kind == Token::Kind::Name ? NodeKind::Name : NodeKind::Number, next().text, token.span, {}};
  if (take("...") || (isAt(".") && isAt(".", 1) && take(".") && take(".") && take(".")))
    return node(NodeKind::Missing, token.span, {});
  if (take("(") || take("[") || take("{"))
    return display(token.text.str() == "(" ? ")" : token.text.str() == "[" ? "]" : "}");
  failed_ = true;
  return {};
}

Node ExpressionParser::strings() {
  const Span start = peek().span;
  std::vector<Node> parts;
  while (peek().kind == Token::Kind::String || peek().kind == Token::Kind::FormatString) {
    const Token &token = next();
    if (token.kind == Token::Kind::FormatString)
      addFormatted(parts, token);
    else
      parts.push_back({NodeKind::String, token.text, token.span, {}});
  }
  return node(NodeKind::Concatenation, start, std::move(parts));
}

/// Python writes {value}, and Meson @name@.
void ExpressionParser::addFormatted(std::vector<Node> &parts, const Token &token) {
  const std::string &text = token.text.str();
  const char opening = dialect_ == Dialect::Python ? '{' : '@';
  for (size_t at = 0; at < text.size();) {
    const size_t open = text.find(opening, at);
    const size_t close = open == std::string::npos ? open : text.find(opening == '{' ? '}' : '@', open + 1);
    const bool isDoubled = close != std::string::npos && text[open + 1] == '{';
    const size_t end = close == std::string::npos ? text.size() : open + isDoubled;
    parts.push_back({NodeKind::String, token.text.substr(at, end - at), token.span, {}});
    if (close != std::string::npos && !isDoubled)
      parts.push_back(
          ExpressionParser(trim(token.text.substr(open + 1, close - open - 1)), dialect_, depth_ + 1).expression());
    at = close == std::string::npos ? text.size() : isDoubled ? open + 2 : close + 1;
  }
}

Node ExpressionParser::display(std::string_view closing) {
  const Span start = peek().span;
  std::vector<Node> items;
  bool isDict = closing == "}" && isAt("}");
  bool hasComma = false;
  while (!failed_ && !isAt(closing)) {
    items.push_back(expressionBefore(",:)]}"));
    if (closing == "}" && (take(":") || items.back().kind == NodeKind::Star)) {
      isDict = true;
      items.push_back(items.back().kind == NodeKind::Star ? Node() : expression());
    }
    if (isAt("for")) {
      Node all = comprehension(isDict ? node(NodeKind::List, start, std::move(items)) : std::move(items.back()));
      all.text = TracedText(isDict ? "dict" : "");
      expect(closing);
      return all;
    }
    if (!take(","))
      break;
    hasComma = true;
  }
  expect(closing);
  if (closing == ")" && items.size() == 1 && !hasComma)
    return std::move(items[0]);
  return node(isDict ? NodeKind::Dict : NodeKind::List, start, std::move(items));
}

Node ExpressionParser::comprehension(Node item) {
  const llvm::SaveAndRestore outer(depth_);
  const Span start = item.span;
  std::vector<Node> parts = nodes(std::move(item));
  while ((isAt("for") || isAt("if")) && goesDeeper()) {
    if (take("if")) {
      parts.push_back(operation(1));
      continue;
    }
    expect("for");
    Node target = expressions(kTargetLevel);
    expect("in");
    parts.push_back(node(NodeKind::For, start, nodes(std::move(target), operation(1))));
  }
  return node(NodeKind::Comprehension, start, std::move(parts));
}

} // namespace culift::python
