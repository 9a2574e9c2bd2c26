#include "rules/analysis/unconditional_code.h"

namespace culift {

std::vector<Token> tokensOutsideConditions(const Files &files, Path file, int guards) {
  std::vector<Token> tokens;
  int depth = 0;
  bool namesDirective = false;
  for (const Token &token : tokensIn(files, Span::whole(file))) {
    if (namesDirective)
      depth += token.text.starts_with("if") ? 1 : token.text == "endif" ? -1 : 0;
    namesDirective = token.startsLine && token.text == "#";
    if (!token.inDirective && depth <= guards)
      tokens.push_back(token);
  }
  return tokens;
}

} // namespace culift
