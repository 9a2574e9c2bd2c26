#pragma once

#include "model/span.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace culift {

/// A statement or an expression, with macros expanded and without parentheses or implicit conversions.
struct Node {
  enum class Kind {
    Block,       ///< Statements.
    If,          ///< Condition, then, and perhaps else.
    Loop,        ///< Init, condition, step (each may be Empty) and body. `text`: "for", "while", "do" or "range".
    Switch,      ///< Condition and body.
    Case,        ///< Value (Empty for default) and statement.
    Return,      ///< Perhaps a value.
    Jump,        ///< `text`: "break", "continue" or "goto".
    Label,       ///< Statement.
    Declaration, ///< A Variable for each name.
    Variable,    ///< Perhaps an initialiser. `text`: the name.
    Call,        ///< Callee and the written arguments. `text`: the callee's qualified name, if it has one.
    Launch,      ///< Kernel, a Block of the values between <<< and >>>, and the arguments. `text`: as for Call.
    Name,        ///< `text`: the qualified name.
    Member,      ///< Object (Empty for an implicit this). `text`: the member's name.
    Subscript,   ///< Base and index.
    Unary,       ///< Operand. `text`: the operator.
    Binary,      ///< Left and right; assignments too. `text`: the operator.
    Conditional, ///< Condition and the two values.
    Cast,        ///< The operands of a written cast or a constructor, such as dim3(2, 2).
    Literal,     ///< `text`: the contents, for a string.
    Lambda,      ///< Body.
    Assembly,    ///< Operands.
    Empty,
    Other, ///< Whatever it holds.
  };

  Kind kind = Kind::Other;
  /// Its own text, in the function or in one macro's body or argument; nowhere if it straddles a macro's edge.
  /// A statement's span leaves out the semicolon, unless it is a Declaration.
  Span span;
  /// The text of the function that it comes from: `span`, widened to the whole use of any macro that it lies in.
  Span site;
  std::string text;
  std::string type;             ///< With typedefs resolved and no outer const. Empty if unknown or dependent.
  std::optional<int64_t> value; ///< If it is an integer constant.
  Span declaration;             ///< The name's first declaration, if that is in the project.
  std::vector<Node> children;

  /// Calls `visit` on this node and everything below it, in the order written.
  template <typename Visit>
  void walk(const Visit &visit) const {
    visit(*this);
    for (const Node &child : children)
      child.walk(visit);
  }
};

} // namespace culift
