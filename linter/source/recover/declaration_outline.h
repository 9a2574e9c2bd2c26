#pragma once

#include "source/preprocess/token_stream.h"

#include <llvm/ADT/SmallVector.h>

namespace culift {

/// A declaration at namespace or class scope, as far as brackets alone show it.
struct OutlineEntry {
  enum class Kind { Function, Class, Other };

  Kind kind = Kind::Other;
  /// What it declares; a function has several where an unknown macro stands before it. None for an operator.
  llvm::SmallVector<const clang::IdentifierInfo *, 1> names;
  const clang::IdentifierInfo *qualifier = nullptr; ///< The A in `void A::f()`.
  int owner = -1;                                   ///< The entry of the class around it.
  TokenRange tokens;
  TokenRange parameters; ///< With their parentheses.
  TokenRange body;       ///< Of a function, with its braces. Empty for a mere declaration.
  bool isDevice = false; ///< It carries a CUDA qualifier other than __host__.
  bool isKernel = false;
  bool isFriend = false;
  bool isTemplated = false;
  bool isInline = false;    ///< Or static.
  bool isEvaluable = false; ///< The parser may need its body for a constant or a deduced type.
  bool shapesClass = false; ///< A field or a virtual function, which counts even if nothing names it.
  bool isExternal = false;  ///< A function or variable that is only declared here, and that a link could supply.

  bool isOperator() const { return kind == Kind::Function && names.empty(); }
};

/// In the order of the stream, a class before its members. What is not understood has no entry.
using Outline = std::vector<OutlineEntry>;
Outline outlineOf(const TokenStream &tokens);

/// "device", "kernel", "host" and so on if a CUDA qualifier starts at the token, else empty.
llvm::StringRef qualifierAt(const TokenStream &tokens, int at);

/// The innermost entry that holds the token, or -1.
int entryAround(const Outline &outline, int token);

} // namespace culift
