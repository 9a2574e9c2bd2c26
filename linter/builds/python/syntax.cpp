#include "builds/python/expression_parser.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::python {

namespace {

using NodeKind = Node::Kind;

class StatementParser : ExpressionParser {
public:
  using ExpressionParser::ExpressionParser;

  Script parse() {
    while (peek().kind != Token::Kind::End) {
      addStatements(script_.body);
      if (peek().kind != Token::Kind::End)
        script_.skipped.push_back(next().span);
    }
    return std::move(script_);
  }

private:
  bool isAtLineEnd() const { return peek().kind >= Token::Kind::Newline; }

  bool isAtBlockEnd() const {
    return peek().kind == Token::Kind::End || peek().kind == Token::Kind::Dedent ||
           (dialect_ == Dialect::Meson && (isAt("elif") || isAt("else") || isAt("endif") || isAt("endforeach")));
  }

  void skipLine() {
    while (!isAtLineEnd())
      next();
    if (peek().kind == Token::Kind::Newline)
      next();
  }

  /// The rest of the line, and the block under it.
  void skipStatement() {
    skipLine();
    for (int depth = 0; peek().kind == Token::Kind::Indent || (depth > 0 && peek().kind != Token::Kind::End); next())
      depth += (peek().kind == Token::Kind::Indent) - (peek().kind == Token::Kind::Dedent);
  }

  void addStatements(Node &block) {
    while (!isAtBlockEnd()) {
      const Span start = peek().span;
      Node parsed = depth_ < kDeepestNesting ? statement() : Node();
      if (std::exchange(failed_, false) || depth_ >= kDeepestNesting) {
        skipStatement();
        const bool isTooDeep = std::exchange(wasTooDeep_, false) || depth_ >= kDeepestNesting;
        (isTooDeep ? script_.tooDeep : script_.skipped).push_back(node(NodeKind::Missing, start, {}).span);
      } else {
        block.children.push_back(std::move(parsed));
      }
    }
  }

  /// Moves to the colon that ends the line, if one does.
  bool skipToBlock() {
    size_t last = 0;
    while (peek(last + 1).kind < Token::Kind::Newline)
      ++last;
    if (!isAt(":", last))
      return false;
    for (; last > 0; --last)
      next();
    return true;
  }

  Node body() {
    const llvm::SaveAndRestore deeper(depth_, depth_ + 2);
    if (dialect_ == Dialect::Python)
      expect(":");
    Node block{NodeKind::Block};
    if (failed_ || !isAtLineEnd())
      return simpleStatements();
    skipLine();
    const bool isIndented = peek().kind == Token::Kind::Indent;
    if (isIndented)
      next();
    addStatements(block);
    if (isIndented)
      next();
    return block;
  }

  Node statement() {
    const Span start = peek().span;
    if (take("if"))
      return branches(true);
    if (take(dialect_ == Dialect::Python ? "for" : "foreach"))
      return loop(start);
    if (dialect_ == Dialect::Meson)
      return simpleStatements();
    if (isAt("def") || isAt("class"))
      return definition();
    if (take("try"))
      return guarded();
    if (take("with"))
      return withStatement();
    // How often such a loop runs is not worked out.
    if (take("while")) {
      expression();
      return node(NodeKind::If, start,
                  nodes(Node(), node(NodeKind::For, start, nodes(Node(), Node(), body())), Node()));
    }
    // Which case matches is not worked out.
    if (isAt("match") && skipToBlock())
      return body();
    if (isAt("case") && skipToBlock())
      return {NodeKind::If, {}, node(NodeKind::If, start, {}).span, nodes(Node(), body(), Node())};
    if (isAt("@") || (isAt("print") && !isAt("(", 1))) {
      skipLine();
      return {};
    }
    return simpleStatements();
  }

  Node branches(bool isFirst) {
    const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
    const Span start = peek().span;
    Node condition = expression();
    const Span test = node(NodeKind::If, start, {}).span;
    Node then = body();
    Node otherwise = take("elif") ? branches(false) : take("else") ? body() : Node();
    if (isFirst && dialect_ == Dialect::Meson && take("endif"))
      skipLine();
    return {NodeKind::If, {}, test, nodes(std::move(condition), std::move(then), std::move(otherwise))};
  }

  Node loop(Span start) {
    Node target = expressions(kTargetLevel);
    expect(dialect_ == Dialect::Python ? "in" : ":");
    Node sequence = expressions();
    Node whole = node(NodeKind::For, start, nodes(std::move(target), std::move(sequence), body()));
    if (take("endforeach"))
      skipLine();
    else if (dialect_ == Dialect::Python && take("else"))
      return node(NodeKind::Block, start,
                  nodes(std::move(whole), node(NodeKind::If, start, nodes(Node(), body(), Node()))));
    return whole;
  }

  Node definition() {
    const Token &keyword = next();
    const TracedText name = isAtLineEnd() ? TracedText() : next().text;
    const bool isFunction = keyword.text.str() == "def";
    // Type parameters, as in def first[T](items).
    if (isAt("["))
      expressionBefore("(:");
    std::vector<Node> parts = take("(") ? arguments(")", isFunction) : std::vector<Node>();
    if (take("->"))
      expressionBefore(":");
    parts.push_back(body());
    return node(isFunction ? NodeKind::Function : NodeKind::Class, keyword.span, std::move(parts), name);
  }

  /// Nothing is taken to raise, so the handlers are left out.
  Node guarded() {
    Node block{NodeKind::Block, {}, {}, nodes(body())};
    while (take("except")) {
      while (!isAt(":") && !isAtLineEnd())
        next();
      body();
    }
    while (take("else") || take("finally"))
      block.children.push_back(body());
    return block;
  }

  Node withStatement() {
    Node block{NodeKind::Block};
    do {
      const Span start = peek().span;
      Node value = expression();
      if (take("as"))
        block.children.push_back(
            node(NodeKind::Assignment, start, nodes(expression(), std::move(value)), TracedText("=")));
    } while (take(","));
    block.children.push_back(body());
    return block;
  }

  Node simpleStatements() {
    Node block{NodeKind::Block};
    do
      block.children.push_back(simpleStatement());
    while (take(";") && !isAtLineEnd());
    failed_ = failed_ || !isAtLineEnd();
    if (!failed_)
      skipLine();
    return block;
  }

  Node simpleStatement() {
    const Token &first = peek();
    if (dialect_ == Dialect::Python && (isAt("import") || isAt("from")))
      return imports();
    if (dialect_ == Dialect::Python && (take("global") || take("nonlocal") || take("del"))) {
      Node targets = expressions();
      return node(first.text.str() == "del" ? NodeKind::Delete : NodeKind::Global, first.span,
                  targets.kind == NodeKind::List ? std::move(targets.children) : nodes(std::move(targets)));
    }
    if (dialect_ == Dialect::Python && (take("pass") || take("assert"))) {
      while (!isAtLineEnd())
        next();
      return {};
    }
    if (take("return") || take("raise") || take("break") || take("continue")) {
      Node value = isAtLineEnd() || isAt(";") ? Node{NodeKind::Name, TracedText("None")} : expressions();
      if (take("from"))
        expression();
      return node(NodeKind::Jump, first.span, nodes(std::move(value)), first.text);
    }
    std::vector<Node> parts = nodes(expressions());
    if (take(":"))
      expressionBefore("=;");
    const TracedText operation = peek().text;
    while (take("=") || take("+=") || take("-=") || take("*=") || take("/=") || take("|="))
      parts.push_back(expressions());
    return parts.size() == 1 ? std::move(parts[0])
                             : node(NodeKind::Assignment, first.span, std::move(parts), operation);
  }

  std::string dottedName() {
    std::string name;
    while (isAt(".") || (peek().kind == Token::Kind::Name && !isAt("import") && (name.empty() || name.ends_with('.'))))
      name += next().text.str();
    return name;
  }

  Node imports() {
    std::string module = take("from") ? dottedName() : "";
    module += module.empty() || module.ends_with('.') ? "" : ".";
    expect("import");
    take("(");
    Node block{NodeKind::Block};
    do {
      const Span start = peek().span;
      std::string name = take("*") ? "*" : dottedName();
      const bool isRenamed = take("as");
      if (!isRenamed)
        name = name.substr(0, name.find('.'));
      const Node alias{NodeKind::Name, TracedText(isRenamed ? dottedName() : name)};
      block.children.push_back(node(NodeKind::Import, start, nodes(alias), TracedText(module + name)));
    } while (take(",") && !isAt(")"));
    take(")");
    return block;
  }

  Script script_{{NodeKind::Block}};
};

} // namespace

Script parseScript(const TracedText &source, Dialect dialect) { return StatementParser(source, dialect).parse(); }

} // namespace culift::python
