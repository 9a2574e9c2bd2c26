#include "builds/cmake/commands/commands.h"

#include <fmt/format.h>

namespace culift::cmake {

namespace {

using Number = std::optional<int64_t>;

/// The operators of math(EXPR), loosest first.
const std::vector<std::vector<std::string_view>> kLevels = {{"|"},        {"^"},      {"&"},
                                                            {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};

Number apply(char operation, int64_t left, int64_t right) {
  const auto first = static_cast<uint64_t>(left);
  const auto second = static_cast<uint64_t>(right);
  switch (operation) {
  case '|':
    return left | right;
  case '^':
    return left ^ right;
  case '&':
    return left & right;
  case '<':
    return first << (second % 64);
  case '>':
    return left >> (second % 64);
  case '+':
    return first + second;
  case '-':
    return first - second;
  case '*':
    return first * second;
  default:
    if (right == 0 || (left == INT64_MIN && right == -1))
      return std::nullopt;
    return operation == '/' ? left / right : left % right;
  }
}

class Calculator {
public:
  explicit Calculator(std::string_view text) : rest_(text) {}

  Number evaluate() {
    const Number result = binary(0, 0);
    return rest_.trim().empty() ? result : std::nullopt;
  }

private:
  bool take(std::string_view token) { return (rest_ = rest_.ltrim()).consume_front(token); }

  Number binary(size_t level, unsigned depth) {
    if (level == kLevels.size())
      return unary(depth);
    Number left = binary(level + 1, depth);
    while (left) {
      const auto operation = llvm::find_if(kLevels[level], [&](std::string_view each) { return take(each); });
      if (operation == kLevels[level].end())
        break;
      const Number right = binary(level + 1, depth);
      left = right ? apply(operation->front(), *left, *right) : right;
    }
    return left;
  }

  Number unary(unsigned depth) {
    if (depth == kDeepestNesting)
      return std::nullopt;
    if (take("(")) {
      const Number inner = binary(0, depth + 1);
      return take(")") ? inner : std::nullopt;
    }
    for (const std::string_view sign : {"+", "-", "~"})
      if (take(sign)) {
        const Number operand = unary(depth + 1);
        return !operand ? operand : sign == "~" ? ~*operand : apply(sign[0], 0, *operand);
      }
    int64_t number = 0;
    const unsigned radix = rest_.consume_front_insensitive("0x") ? 16 : 10;
    return rest_.consumeInteger(radix, number) ? Number() : number;
  }

  llvm::StringRef rest_;
};

void math(Interpreter &cmake, Values arguments) {
  const Number result = Calculator(arguments[2].str()).evaluate();
  if (!result)
    return cmake.setUnknown(arguments[1].str());
  const std::string text = arguments.back().str() == "HEXADECIMAL"
                               ? fmt::format("{:#x}", static_cast<uint64_t>(*result))
                               : std::to_string(*result);
  cmake.set(arguments[1].str(), TracedText(text, arguments[2].origin()));
}

} // namespace

Builtins mathCommands() { return {{"math", 3, math}}; }

} // namespace culift::cmake
