#pragma once

#include "model/span.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace culift {

struct Type {
  enum class Kind {
    Unknown,   ///< It comes from a header that was not read, or the parse failed.
    Dependent, ///< Only a template's arguments tell.
    Void,
    Integer, ///< Enumerations and bool too.
    Floating,
    Pointer,
    Array,
    Record,
    Function,
  };

  Kind kind = Kind::Unknown; ///< For a reference, that of what it refers to.
  std::string name;          ///< With typedefs resolved and no outer const. Empty unless all of it is known.
  bool isReference = false;
  bool isConst = false;
  bool isVolatile = false;
  /// Whether making one may run code of the project or of a library, and whether the end of its life does. Missing
  /// if that cannot be known.
  std::optional<bool> hasConstructor;
  std::optional<bool> hasDestructor;
  std::optional<int64_t> bytes;
  std::optional<int> parameterCount; ///< Of a function.
  bool canPrecedeName = false;       ///< `name` can declare a variable, as it cannot for an array or a lambda.

  bool isPointer() const { return kind == Kind::Pointer; }
  bool isArray() const { return kind == Kind::Array; }
  bool isNumber() const { return kind == Kind::Integer || kind == Kind::Floating; }
};

/// How the code around an expression takes it.
enum class Passing {
  Unknown, ///< Clang could not tell, or the parent node says it, as an assignment does.
  Value,
  ConstReference,
  Reference,
};

/// Where a node runs in its function's FlowGraph.
struct FlowPoint {
  int block = -1; ///< None for code that Clang did not place, such as the body of a lambda.
  int step = 0;

  explicit operator bool() const { return block >= 0; }
  auto operator<=>(const FlowPoint &) const = default;
};

/// Clang's control-flow graph of a function.
struct FlowGraph {
  int entry = -1;
  std::vector<std::vector<int>> successors;
};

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
  Type type;
  std::optional<int64_t> value; ///< If it is an integer constant.
  Span declaration;             ///< The name's first declaration, if that is in the project.
  std::vector<Node> children;
  Passing passing = Passing::Unknown;
  FlowPoint point; ///< Where it has been evaluated, after its children.

  /// Calls `visit` on this node and everything below it, in the order written.
  template <typename Visit>
  void walk(const Visit &visit) const {
    visit(*this);
    for (const Node &child : children)
      child.walk(visit);
  }
};

} // namespace culift
