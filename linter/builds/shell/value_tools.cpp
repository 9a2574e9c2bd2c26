#include "builds/shell/arithmetic.h"
#include "builds/shell/pattern.h"
#include "builds/shell/tools.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::shell {

namespace {

constexpr long kLongestSequence = 10'000;

ToolResult succeed(const ToolCall &) { return ToolOutput(); }
ToolResult fail(const ToolCall &) { return ToolOutput{{}, 1}; }

ToolResult echo(const ToolCall &call) {
  std::span<const TracedText> words = call.arguments;
  std::string flags;
  for (; !words.empty() && llvm::is_contained<std::string_view>({"-n", "-e", "-ne", "-en"}, words[0].str());
       words = words.subspan(1))
    flags += words[0].str();
  // /bin/sh reads escapes without being asked, and a build file that writes one expects it.
  ToolOutput output{unescape(join(words))};
  output.text += flags.find('n') == std::string::npos ? "\n" : "";
  return output;
}

ToolResult print(const ToolCall &call) {
  const std::span<const TracedText> words =
      call.arguments.subspan(!call.arguments.empty() && call.arguments[0].str() == "--" ? 1 : 0);
  if (words.empty() || words[0].str() == "-v")
    return std::nullopt;
  return ToolOutput{formatLikePrintf(unescape(words[0]), words.subspan(1))};
}

/// One conversion, such as %02d, without its percent sign.
TracedText convert(llvm::StringRef conversion, const TracedText &value) {
  size_t width = 0, precision = 6;
  const bool padsWithZeros = conversion.starts_with("0");
  conversion.consumeInteger(10, width);
  if (conversion.consume_front("."))
    conversion.consumeInteger(10, precision);
  if (!value.isKnown() || (conversion == "s" && width <= value.size()))
    return value;
  const double number = std::strtod(value.str().c_str(), nullptr);
  std::string text = conversion == "f" ? fmt::format("{:.{}f}", number, std::min<size_t>(precision, 20))
                     : conversion == "d" || conversion == "i" ? formatNumber(std::trunc(number))
                                                              : value.str();
  text.insert(0, std::clamp<size_t>(width, text.size(), text.size() + 80) - text.size(), padsWithZeros ? '0' : ' ');
  return text == value.str() ? value : TracedText(text, value.origin());
}

ToolResult test(const ToolCall &call) {
  const std::optional<bool> holds = evaluateTest(call, call.name == "[[");
  return holds ? ToolResult({{}, *holds ? 0 : 1}) : std::nullopt;
}

ToolOutput exprResult(const TracedText &value) {
  return {outputLines(Words{value}).text, value.empty() || value.str() == "0" ? 1 : 0};
}

ToolResult exprMatch(const TracedText &subject, const std::string &text) {
  const auto pattern = Pattern::compile(text.starts_with('^') ? text : "^" + text, Pattern::Dialect::Basic);
  if (!pattern)
    return std::nullopt;
  const std::optional<Pattern::Match> match = pattern->find(subject);
  if (text.find("\\(") != std::string::npos)
    return exprResult(match && match->groups.size() > 1 ? match->groups[1] : TracedText());
  return exprResult(TracedText(std::to_string(match ? match->end : 0)));
}

/// Unless both sides are integers, expr compares them as text, so that 13.0 comes before 9.0.
std::optional<std::string> exprTextComparison(std::span<const TracedText> words) {
  long number = 0;
  if (words.size() != 3 || words[1].str().find_first_of("<>=") == std::string::npos ||
      (llvm::to_integer(words[0].str(), number, 10) && llvm::to_integer(words[2].str(), number, 10)))
    return std::nullopt;
  return fmt::format("{} {} 0", words[0].str().compare(words[2].str()), words[1].str() == "=" ? "==" : words[1].str());
}

ToolResult expr(const ToolCall &call) {
  const std::span<const TracedText> words = call.arguments;
  if (!join(words).isKnown())
    return std::nullopt;
  if (words.size() == 3 && words[1].str() == ":")
    return exprMatch(words[0], words[2].str());
  if (words.size() == 3 && words[0].str() == "match")
    return exprMatch(words[1], words[2].str());
  size_t start = 0, length = 0;
  if (words.size() == 4 && words[0].str() == "substr" && llvm::to_integer(words[2].str(), start, 10) &&
      llvm::to_integer(words[3].str(), length, 10))
    return exprResult(words[1].substr(start - 1, length));
  std::string expression;
  for (const TracedText &word : words)
    expression += (word.str() == "=" || word.str() == "&" || word.str() == "|" ? word.str() : "") + word.str() + " ";
  const std::optional<double> value = evaluateArithmetic(exprTextComparison(words).value_or(expression));
  return value ? ToolResult(exprResult(TracedText(formatNumber(*value), join(words).origin()))) : std::nullopt;
}

ToolResult bc(const ToolCall &call) {
  const std::optional<double> value = evaluateArithmetic(call.input.str());
  if (!value || (!call.arguments.empty() && call.input.str().find('/') != std::string::npos))
    return std::nullopt;
  // A product keeps the decimals of its factors: 7.5 * 10 is 75.0.
  const llvm::StringRef text = call.input.str();
  const size_t decimals =
      text.find_first_of("<>=/") == llvm::StringRef::npos ? text.split('.').second.take_while(llvm::isDigit).size() : 0;
  return ToolOutput{TracedText(fmt::format("{:.{}f}\n", *value, decimals), call.input.origin())};
}

ToolResult seq(const ToolCall &call) {
  std::vector<long> numbers;
  for (const TracedText &word : call.arguments)
    if (int number = 0; llvm::to_integer(word.str(), number, 10))
      numbers.push_back(number);
  if (numbers.empty() || numbers.size() > 3 || numbers.size() != call.arguments.size())
    return std::nullopt;
  const long first = numbers.size() > 1 ? numbers[0] : 1, step = numbers.size() == 3 ? numbers[1] : 1;
  if (step <= 0 || numbers.back() - first > kLongestSequence)
    return std::nullopt;
  ToolOutput output;
  for (long number = first; number <= numbers.back(); number += step)
    output.text += TracedText(fmt::format("{}\n", number), call.arguments[0].origin());
  return output;
}

} // namespace

TracedText formatLikePrintf(const TracedText &format, std::span<const TracedText> values) {
  const std::string &text = format.str();
  TracedText result;
  size_t used = 0;
  do {
    for (size_t at = 0; at < text.size(); ++at) {
      const size_t end = text[at] == '%' ? text.find_first_not_of("0123456789.-", at + 1) : std::string::npos;
      if (end == std::string::npos || text[end] == '%')
        result.appendPart(format, at, 1);
      else
        result += convert(text.substr(at + 1, end - at), used++ < values.size() ? values[used - 1] : TracedText());
      at = end == std::string::npos ? at : end;
    }
  } while (used > 0 && used < values.size() && result.size() <= kLongestValue);
  return result;
}

ToolTable valueTools() {
  return {{":", succeed},  {"[", test},       {"[[", test}, {"bc", bc},     {"echo", echo},   {"expr", expr},
          {"false", fail}, {"printf", print}, {"seq", seq}, {"test", test}, {"true", succeed}};
}

} // namespace culift::shell
