#include "code/token_brackets.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

int nesting(const Token &token) {
  if (token.text == "(" || token.text == "[" || token.text == "{")
    return 1;
  return token.text == ")" || token.text == "]" || token.text == "}" ? -1 : 0;
}

std::optional<size_t> closingAngle(std::span<const Token> tokens, size_t open) {
  int depth = 0;
  for (size_t at = open; at < tokens.size() && tokens[at].text != ";" && nesting(tokens[at]) >= 0; ++at) {
    if (nesting(tokens[at]) > 0)
      at = closingBracket(tokens, at).value_or(tokens.size() - 1);
    else if (tokens[at].text == "<")
      ++depth;
    else if (tokens[at].text.find_first_not_of('>') == std::string_view::npos)
      depth -= static_cast<int>(tokens[at].text.size());
    if (depth <= 0)
      return at;
  }
  return std::nullopt;
}

std::optional<size_t> openingAngle(std::span<const Token> tokens, size_t close) {
  for (size_t at = close; at-- > 0 && tokens[at].text != ";";)
    if (tokens[at].text == "<" && closingAngle(tokens, at) == close)
      return at;
  return std::nullopt;
}

/// Whether the bracket at `open` holds the arguments or the index of what stands before it.
bool continuesOperand(std::span<const Token> tokens, size_t open) {
  const Token &before = tokens[open - 1];
  if (before.kind != Token::Kind::Word)
    return before.text == "]" || (before.text == ")" && tokens[open].text == "[");
  const bool endsDirective = tokens[open].startsLine && before.inDirective;
  return !endsDirective && !llvm::is_contained({"return", "else", "do", "case", "sizeof"}, before.text) &&
         (open < 2 || tokens[open - 2].text != "define");
}

} // namespace

std::optional<size_t> closingBracket(std::span<const Token> tokens, size_t open) {
  if (open < tokens.size() && tokens[open].text == "<")
    return closingAngle(tokens, open);
  int depth = 0;
  for (size_t at = open; at < tokens.size(); ++at) {
    depth += nesting(tokens[at]);
    if (depth <= 0)
      return at == open ? std::nullopt : std::optional(at);
  }
  return std::nullopt;
}

std::optional<size_t> openingBracket(std::span<const Token> tokens, size_t close) {
  int depth = 0;
  for (size_t at = close + 1; at-- > 0;) {
    depth += nesting(tokens[at]);
    if (depth >= 0)
      return at == close ? std::nullopt : std::optional(at);
  }
  return std::nullopt;
}

std::vector<std::span<const Token>> argumentsAt(std::span<const Token> tokens, size_t open) {
  std::vector<std::span<const Token>> arguments;
  const size_t close = closingBracket(tokens, open).value_or(open);
  size_t first = open + 1;
  for (size_t at = first; at <= close; ++at) {
    if (at < close && nesting(tokens[at]) > 0) {
      at = closingBracket(tokens, at).value_or(at);
    } else if (at == close || tokens[at].text == ",") {
      if (at > first)
        arguments.push_back(tokens.subspan(first, at - first));
      first = at + 1;
    }
  }
  return arguments;
}

std::optional<size_t> startOfObject(std::span<const Token> tokens, size_t accessor) {
  for (size_t at = accessor; at-- > 0;) {
    if (tokens[at].text == ")" || tokens[at].text == "]") {
      const std::optional<size_t> open = openingBracket(tokens, at);
      // After >, the brackets may be those of a template's call or of a cast.
      if (!open || (*open > 0 && tokens[*open - 1].text == ">"))
        return std::nullopt;
      if (at = *open; at == 0 || !continuesOperand(tokens, at))
        return at;
    } else if (tokens[at].text == ">" && tokens[at + 1].text == "::") {
      at = openingAngle(tokens, at).value_or(0);
    } else if (tokens[at].kind != Token::Kind::Word) {
      return std::nullopt;
    } else {
      if (at == 0 || !llvm::is_contained({"::", ".", "->", "##"}, tokens[at - 1].text))
        return at;
      --at;
      const bool isGlobalScope =
          tokens[at].text == "::" && (at == 0 || (tokens[at - 1].text != ">" && !continuesOperand(tokens, at)));
      if (isGlobalScope)
        return at;
    }
  }
  return std::nullopt;
}

Span scopeAfterName(std::span<const Token> tokens, size_t name) {
  bool isPastParameters = false;
  size_t at = name;
  for (; at + 1 < tokens.size() && tokens[at].text != "}" && !(isPastParameters && tokens[at].text == ";"); ++at) {
    isPastParameters |= tokens[at].text == ")";
    const bool opensBlock = tokens[at].text == "{";
    if (nesting(tokens[at]) > 0)
      at = closingBracket(tokens, at).value_or(tokens.size() - 2);
    // A constructor's initialisers may have braces too.
    if (isPastParameters && opensBlock &&
        (at + 1 == tokens.size() || !llvm::is_contained({",", "{"}, tokens[at + 1].text)))
      break;
  }
  return tokens[name].span.atEnd().through(tokens[std::min(at, tokens.size() - 1)].span);
}

std::optional<size_t> tokenAt(std::span<const Token> tokens, uint32_t offset) {
  const auto found = std::ranges::lower_bound(tokens, offset, {}, [](const Token &each) { return each.span.offset; });
  if (found == tokens.end() || found->span.offset != offset)
    return std::nullopt;
  return found - tokens.begin();
}

} // namespace culift
