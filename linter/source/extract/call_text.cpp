#include "source/extract/call_text.h"

#include "source/extract/descriptions.h"
#include "text/tokens.h"

namespace culift {
namespace {

namespace tok = clang::tok;

/// The opening parenthesis, the commas between arguments, and the closing one.
std::vector<int> separatorsOf(const TokenStream &tokens, int close, const AstIndex::CallUse *parsed) {
  std::vector<int> separators{tokens.partner(close)};
  for (int at = separators[0] + 1; at < close; at = std::max(at, tokens.partner(at)) + 1) {
    const bool isInArgument =
        parsed && llvm::any_of(parsed->argumentTokens, [&](TokenRange argument) { return argument.contains(at); });
    if (tokens[at].is(tok::comma) && !isInArgument)
      separators.push_back(at);
    else if (const int angle = parsed ? -1 : tokens.closingAngle(at);
             angle >= 0 && tokens[angle + 1].isOneOf(tok::l_paren, tok::coloncolon, tok::l_brace))
      at = angle;
  }
  separators.push_back(close);
  return separators;
}

Span argumentBetween(const Files &files, Span call, Span before, Span after) {
  if (!call.contains(before) || !call.contains(after) || before.end() > after.offset)
    return {};
  const std::vector<Token> written = tokensIn(files, Span::between(call.file, before.end(), after.offset));
  if (written.empty() || llvm::any_of(written, [](const Token &each) { return each.text == "__VA_ARGS__"; }))
    return {};
  return written.front().span.through(written.back().span);
}

} // namespace

int closingParenthesis(const TokenStream &tokens, int token) {
  const int open = std::max(token, tokens.closingAngle(token + 1)) + 1;
  return tokens[open].is(tok::l_paren) ? tokens.partner(open) : -1;
}

bool isOneStretch(const Files &files, const TokenStream &tokens, TokenRange range) {
  const Span first = tokens.spelled(range.first);
  const Span last = tokens.spelled(range.last);
  if (!first || first.file != last.file || first.offset > last.offset)
    return false;
  const std::vector<Token> written = tokensIn(files, first.through(last));
  const bool isInMacro = tokens[range.first].getLocation().isMacroID();
  int depth = 0;
  for (const auto &[index, token] : llvm::enumerate(written)) {
    depth += token.text == "(" ? 1 : token.text == ")" ? -1 : 0;
    if (depth < 0 || (index > 0 && isInMacro && token.startsLine && token.inDirective))
      return false;
  }
  // A macro that stands for the name alone is followed by other text than the name is.
  return depth == 0 && (range.first == range.last ||
                        (written.size() > 1 && written[1].span.offset == tokens.spelled(range.first + 1).offset));
}

void describeCall(Reference &reference, int token, const ReferenceContext &context) {
  const TokenStream &tokens = context.tokens;
  reference.hasTemplateArguments = tokens.closingAngle(token + 1) >= 0;
  const int close = closingParenthesis(tokens, token);
  if (close < 0)
    return;
  reference.isCall = true;
  if (isOneStretch(context.files, tokens, {token, close}))
    reference.call = reference.span.through(tokens.spelled(close));
  if (tokens.partner(close) + 1 == close)
    return;

  const auto found = context.index.calls.find(close);
  const AstIndex::CallUse *parsed = found == context.index.calls.end() ? nullptr : &found->second;
  const std::vector<int> separators = separatorsOf(tokens, close, parsed);
  const size_t count = separators.size() - 1;
  for (size_t index = 0; index < count; ++index) {
    Argument argument;
    if (parsed && parsed->arguments.size() == count)
      argument = describeValue(*parsed->arguments[index], context.ast);
    argument.isString |= tokens[separators[index] + 1].is(tok::string_literal) &&
                         tokens[separators[index + 1] - 1].is(tok::string_literal);
    if (reference.call)
      argument.span = argumentBetween(context.files, reference.call, tokens.spelled(separators[index]),
                                      tokens.spelled(separators[index + 1]));
    reference.arguments.push_back(std::move(argument));
  }
}

} // namespace culift
