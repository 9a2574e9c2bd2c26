#include "rules/linking/declaration_edits.h"

#include "text/tokens.h"

#include <llvm/ADT/STLExtras.h>

namespace culift {

std::optional<Span> findSpaceQualifier(const Files &files, Span name) {
  std::optional<Span> first;
  const std::vector<Token> before = tokensIn(files, Span::between(name.file, 0, name.offset));
  for (const Token &token : llvm::reverse(before)) {
    if (token.inDirective || token.text == ";" || token.text == "{" || token.text == "}")
      break;
    if (llvm::is_contained({"__global__", "__device__", "__host__", "__constant__", "__managed__"}, token.text))
      first = token.span;
  }
  return first;
}

} // namespace culift
