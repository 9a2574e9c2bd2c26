#pragma once

#include <functional>
#include <optional>
#include <string_view>

namespace culift::shell {

/// Gives the value of a variable in an expression.
using NumberOf = std::function<std::optional<double>(std::string_view name)>;

/// An expression with C's operators, as in $(( )) and bc. Division drops the fraction. Nothing if it is malformed or
/// has an unknown part.
std::optional<double> evaluateArithmetic(std::string_view expression, const NumberOf &numberOf = nullptr);
/// Without a fraction, if it has none.
std::string formatNumber(double number);

} // namespace culift::shell
