#include "rules/analysis/unconditional_code.h"

#include "text/preprocessor_line.h"

namespace culift {

std::vector<Token> tokensOutsideConditions(const Files &files, Path file, int guards) {
  const std::vector<Token> all = tokensIn(files, Span::whole(file));
  std::vector<Token> outside;
  int depth = 0;
  for (size_t at = 0; at < all.size(); ++at) {
    depth += preprocessorLineAt(all, at).nestingStep();
    if (!all[at].inDirective && depth <= guards)
      outside.push_back(all[at]);
  }
  return outside;
}

} // namespace culift
