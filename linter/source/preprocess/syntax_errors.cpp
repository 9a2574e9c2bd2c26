#include "source/preprocess/syntax_errors.h"

#include <fmt/format.h>

namespace culift {
namespace {

namespace tok = clang::tok;

bool isBracket(const clang::Token &token) {
  return token.isOneOf(tok::l_paren, tok::r_paren, tok::l_square, tok::r_square, tok::l_brace, tok::r_brace);
}

bool needsOperand(const clang::Token &token) {
  return token.isOneOf(tok::equal, tok::plus, tok::minus, tok::slash, tok::percent, tok::plusequal, tok::minusequal,
                       tok::starequal, tok::equalequal, tok::exclaimequal, tok::pipepipe, tok::question, tok::period,
                       tok::arrow);
}

bool opensStatement(const clang::Token &token) {
  return token.isOneOf(tok::kw_if, tok::kw_for, tok::kw_while, tok::kw_switch, tok::kw_return);
}

std::string faultAt(const TokenStream &tokens, int at) {
  const clang::Token &token = tokens[at];
  const clang::Token &next = tokens[at + 1];
  if (needsOperand(token) && next.isOneOf(tok::semi, tok::r_brace, tok::equal) &&
      tokens[at - 1].isNot(tok::kw_operator))
    return fmt::format("nothing follows this '{}'", tokens.spelling({at, at}));
  if (token.isOneOf(tok::kw_for, tok::kw_while, tok::kw_switch) && !next.isOneOf(tok::l_paren, tok::identifier))
    return fmt::format("no '(' follows this '{}'", tokens.spelling({at, at}));
  if (token.is(tok::numeric_constant) && tokens[at - 1].is(tok::equal) &&
      (opensStatement(next) || next.isOneOf(tok::kw_int, tok::kw_float, tok::kw_double, tok::kw_void)))
    return "a ';' is missing here";
  return "";
}

} // namespace

std::optional<Gap> findSyntaxError(const TokenStream &tokens) {
  // Anything may stand in the arguments of an unknown macro, so long as its parentheses pair up.
  int argumentsEnd = -1;
  for (int at = 0; at < tokens.size(); ++at) {
    if (isBracket(tokens[at]) && tokens.partner(at) < 0)
      return Gap{tokens.place(at), "this bracket has no partner"};
    if (tokens[at].is(tok::l_paren) && tokens[at - 1].is(tok::identifier))
      argumentsEnd = std::max(argumentsEnd, tokens.partner(at));
    if (at > argumentsEnd)
      if (std::string fault = faultAt(tokens, at); !fault.empty())
        return Gap{tokens.place(at), std::move(fault)};
  }
  return std::nullopt;
}

} // namespace culift
