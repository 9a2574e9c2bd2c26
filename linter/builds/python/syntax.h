#pragma once

#include "builds/python/tokens.h"

namespace culift::python {

/// An expression or a statement. Each kind says what its text and children are.
struct Node {
  enum class Kind {
    Missing,       ///< Left out, or not understood.
    Name,          ///< Text.
    Number,        ///< Text.
    String,        ///< Text.
    Concatenation, ///< The parts of an f-string, or of adjacent strings.
    List,          ///< Items. Tuples and sets too.
    Dict,          ///< Keys and values in turn.
    Comprehension, ///< The item, then a For (without a body) or a condition for each clause. Text "dict" for pairs.
    Star,          ///< Text is * or **; the operand.
    Keyword,       ///< Text = value, in a call or among parameters.
    Attribute,     ///< Object . text.
    Index,         ///< Object, index.
    Slice,         ///< Object, start, end.
    Call,          ///< Callee, arguments.
    Operation,     ///< The operator as text, and one or two operands.
    Block,         ///< Statements.
    Assignment,    ///< The operator as text; targets, then the value.
    If,            ///< Condition, then, else: statements or expressions.
    For,           ///< Target, sequence, body.
    Function,      ///< Its name as text; parameters, then the body.
    Class,         ///< Its name as text; its bases, then the body.
    Global,        ///< The names that a function shares with the code around it.
    Delete,        ///< Targets.
    Import,        ///< The dotted name as text; the Name that it gets.
    Jump           ///< Text is return, raise, break or continue; a value.
  };

  Kind kind = Kind::Missing;
  TracedText text;
  Span span;
  std::vector<Node> children;
};

struct Script {
  Node body;
  /// The statements that were not understood, and are skipped.
  std::vector<Span> skipped;
  /// Those that are skipped for being nested too deeply.
  std::vector<Span> tooDeep;
};

Script parseScript(const TracedText &source, Dialect dialect);

} // namespace culift::python
