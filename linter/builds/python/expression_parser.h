#pragma once

#include "builds/python/syntax.h"

#include <optional>

namespace culift::python {

/// Reads expressions from tokens. After an error it makes no more progress until `failed_` is cleared.
class ExpressionParser {
public:
  ExpressionParser(const TracedText &source, Dialect dialect, unsigned depth = 0)
      : dialect_(dialect), depth_(depth), tokens_(tokenize(source, dialect)) {}

  /// One expression, or a List of several with commas between.
  Node expressions(size_t level = 0);

protected:
  /// Bounds the depth of the tree, and so of all that walks it.
  static constexpr unsigned kDeepestNesting = 200;
  /// The level of operators that bind more tightly than `in`, for the targets of a loop.
  static constexpr size_t kTargetLevel = 5;

  const Token &peek(size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }
  const Token &next();
  bool isAt(std::string_view word, size_t ahead = 0) const;
  bool take(std::string_view word);
  void expect(std::string_view word);
  /// A node that reaches from `start` to the last token taken.
  Node node(Node::Kind kind, Span start, std::vector<Node> children, TracedText text = {}) const;
  template <typename... Nodes>
  static std::vector<Node> nodes(Nodes... each) {
    std::vector<Node> all;
    (all.push_back(std::move(each)), ...);
    return all;
  }

  Node expression();
  /// Syntax that the reader lacks costs this expression alone: it runs to the next of `stops` outside brackets.
  Node expressionBefore(std::string_view stops);
  /// Arguments or parameters, up to and including `closing`.
  std::vector<Node> arguments(std::string_view closing, bool areParameters);

  Dialect dialect_;
  unsigned depth_;
  bool failed_ = false;
  bool wasTooDeep_ = false;

private:
  bool goesDeeper();
  bool startsExpression() const;
  Node operation(size_t level);
  std::optional<TracedText> takeOperator(size_t level);
  Node postfix();
  Node subscript(Node object);
  Node atom();
  Node strings();
  void addFormatted(std::vector<Node> &parts, const Token &token);
  Node display(std::string_view closing);
  Node comprehension(Node item);

  std::vector<Token> tokens_;
  size_t at_ = 0;
};

} // namespace culift::python
