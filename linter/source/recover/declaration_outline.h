#pragma once

#include "source/preprocess/token_stream.h"

namespace culift {

/// A function or an extern variable at namespace or class scope, as far as brackets alone show it.
struct OutlineEntry {
  /// Usually one; more where an unknown macro stands before the declaration. None for an operator.
  llvm::SmallVector<const clang::IdentifierInfo *, 1> names;
  TokenRange tokens;
  TokenRange body;       ///< With its braces. Empty for a mere declaration.
  bool isDevice = false; ///< It carries a CUDA qualifier.
  bool isKernel = false;
  bool isTemplated = false;
  bool isInline = false;    ///< Or static.
  bool isEvaluable = false; ///< The parser may need its body for a constant or a deduced type.
};

/// In the order of the stream.
std::vector<OutlineEntry> outlineOf(const TokenStream &tokens);

} // namespace culift
