#include "code/nearby_tokens.h"

#include <algorithm>

#include <llvm/ADT/StringRef.h>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace culift {

std::span<const Token> NearbyTokens::before(Span span) {
  const std::span<const Token> all = tokensOf(files_, span.file);
  return {all.begin(),
          std::ranges::partition_point(all, [&](const Token &each) { return each.span.end() <= span.offset; })};
}

std::span<const Token> NearbyTokens::after(Span span) {
  const std::span<const Token> all = tokensOf(files_, span.file);
  return {std::ranges::partition_point(all, [&](const Token &each) { return each.span.offset < span.end(); }),
          all.end()};
}

std::span<const Token> NearbyTokens::within(Span span) { return {before(span).end(), after(span).begin()}; }

std::string_view NearbyTokens::previous(Span span, size_t skip) {
  const std::span<const Token> tokens = before(span);
  return skip < tokens.size() ? tokens[tokens.size() - 1 - skip].text : "";
}

std::string_view NearbyTokens::next(Span span, size_t skip) {
  const std::span<const Token> tokens = after(span);
  return skip < tokens.size() ? tokens[skip].text : "";
}

std::optional<NearbyTokens::TemplateArguments> NearbyTokens::templateArgumentsAfter(Span name) {
  const std::span<const Token> tokens = after(name);
  if (tokens.empty() || tokens.front().text != "<")
    return std::nullopt;
  TemplateArguments list;
  size_t start = tokens.front().span.end();
  const auto endArgument = [&](size_t end) {
    if (const auto text = llvm::StringRef(files_.text(Span::between(name.file, start, end))).trim(); !text.empty())
      list.arguments.emplace_back(text);
    start = end + 1;
  };
  size_t angles = 1;
  int brackets = 0;
  for (const Token &token : tokens.subspan(1)) {
    brackets += (token.text == "(" || token.text == "[" || token.text == "{") -
                (token.text == ")" || token.text == "]" || token.text == "}");
    if (brackets < 0 || token.text == ";")
      break;
    if (brackets > 0)
      continue;
    // One token may close several lists, as >> does.
    const size_t closers = token.text.find_first_not_of('>') == std::string_view::npos ? token.text.size() : 0;
    if (closers >= angles) {
      endArgument(token.span.offset + angles - 1);
      list.brackets = Span::between(name.file, tokens.front().span.offset, token.span.offset + angles);
      return list;
    }
    angles = angles + (token.text == "<") - closers;
    if (token.text == "," && angles == 1)
      endArgument(token.span.offset);
  }
  return std::nullopt;
}

bool NearbyTokens::mayBeWrittenTo(Span expression) {
  const llvm::StringRef right = next(expression);
  const llvm::StringRef left = previous(expression);
  const bool isAssigned = right.ends_with("=") && !llvm::is_contained({"==", "!=", "<=", ">="}, right);
  const bool isAddress =
      left == "&" && llvm::is_contained({"(", ")", ",", "=", "{", "return"}, previous(expression, 1));
  return isAssigned || isAddress || llvm::is_contained({"++", "--"}, right) || llvm::is_contained({"++", "--"}, left);
}

} // namespace culift
