#include "text/preprocessor_line.h"

namespace culift {

PreprocessorLine preprocessorLineAt(std::span<const Token> tokens, size_t at) {
  if (at >= tokens.size() || !tokens[at].startsLine || !tokens[at].inDirective)
    return {};
  size_t last = at;
  for (size_t next = at + 1; next < tokens.size() && !tokens[next].startsLine; ++next)
    if (tokens[next].kind != Token::Kind::Comment)
      last = next;
  const std::span<const Token> line = tokens.subspan(at, last + 1 - at);
  return last == at ? PreprocessorLine{{}, line} : PreprocessorLine{line[1].text, line, line.subspan(2)};
}

} // namespace culift
