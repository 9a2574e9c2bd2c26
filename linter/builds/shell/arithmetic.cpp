#include "builds/shell/arithmetic.h"

#include <array>
#include <cmath>

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::shell {

namespace {

constexpr int kDeepestNesting = 64;

struct Operator {
  llvm::StringRef text;
  int precedence;
  double (*apply)(double, double);
};

constexpr double truth(bool value) { return value ? 1 : 0; }

constexpr std::array<Operator, 14> kOperators = {{
    {"||", 1, [](double a, double b) { return truth(a != 0 || b != 0); }},
    {"&&", 2, [](double a, double b) { return truth(a != 0 && b != 0); }},
    {"==", 3, [](double a, double b) { return truth(a == b); }},
    {"!=", 3, [](double a, double b) { return truth(a != b); }},
    {"<=", 4, [](double a, double b) { return truth(a <= b); }},
    {">=", 4, [](double a, double b) { return truth(a >= b); }},
    {"<", 4, [](double a, double b) { return truth(a < b); }},
    {">", 4, [](double a, double b) { return truth(a > b); }},
    {"+", 5, [](double a, double b) { return a + b; }},
    {"-", 5, [](double a, double b) { return a - b; }},
    {"**", 7, [](double a, double b) { return std::pow(a, b); }},
    {"*", 6, [](double a, double b) { return a * b; }},
    {"/", 6, [](double a, double b) { return b == 0 ? NAN : std::trunc(a / b); }},
    {"%", 6, [](double a, double b) { return std::fmod(a, b); }},
}};

class Calculator {
public:
  Calculator(llvm::StringRef text, const NumberOf &numberOf) : rest_(text), numberOf_(numberOf) {}

  std::optional<double> whole() {
    const double value = choice();
    return isValid_ && rest_.trim().empty() && std::isfinite(value) ? std::optional(value) : std::nullopt;
  }

private:
  bool accept(llvm::StringRef token) {
    rest_ = rest_.ltrim();
    return rest_.consume_front(token);
  }

  double invalid() {
    isValid_ = false;
    rest_ = "";
    return 0;
  }

  double choice() {
    if (++depth_ > kDeepestNesting)
      return invalid();
    double value = binary(1);
    if (accept("?")) {
      const double first = choice();
      const double second = accept(":") ? choice() : invalid();
      value = value != 0 ? first : second;
    }
    --depth_;
    return value;
  }

  double binary(int lowest) {
    double value = operand();
    while (true) {
      rest_ = rest_.ltrim();
      const auto *found = llvm::find_if(kOperators, [&](const Operator &each) { return rest_.starts_with(each.text); });
      if (found == kOperators.end() || found->precedence < lowest)
        return value;
      accept(found->text);
      value = found->apply(value, binary(found->precedence + 1));
    }
  }

  double operand() {
    if (accept("(")) {
      const double value = choice();
      return accept(")") ? value : invalid();
    }
    if (accept("!"))
      return truth(signedOperand() == 0);
    if (accept("-"))
      return -signedOperand();
    accept("10#");
    const llvm::StringRef word = rest_.take_while([](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; });
    rest_ = rest_.drop_front(word.size());
    double number = 0;
    if (!word.empty() && (llvm::isDigit(word[0]) || word[0] == '.'))
      return llvm::to_float(word, number) ? number : invalid();
    const std::optional<double> value = numberOf_ && !word.empty() ? numberOf_(word) : std::nullopt;
    return value ? *value : invalid();
  }

  double signedOperand() {
    const double value = ++depth_ > kDeepestNesting ? invalid() : operand();
    --depth_;
    return value;
  }

  llvm::StringRef rest_;
  const NumberOf &numberOf_;
  bool isValid_ = true;
  int depth_ = 0;
};

} // namespace

std::optional<double> evaluateArithmetic(std::string_view expression, const NumberOf &numberOf) {
  return Calculator(expression, numberOf).whole();
}

std::string formatNumber(double number) { return fmt::format("{:.15g}", number); }

} // namespace culift::shell
