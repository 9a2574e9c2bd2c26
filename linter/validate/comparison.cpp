#include "validate/comparison.h"

#include "report/report.h"

#include <charconv>
#include <cmath>

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace culift {
namespace {

constexpr size_t kLongestQuote = 200;

struct Number {
  double value = 0;
  llvm::StringRef text;

  bool isInteger() const { return text.find_first_of(".eE") == llvm::StringRef::npos; }
};

std::optional<Number> numberAt(llvm::StringRef text) {
  const llvm::StringRef digits = text.drop_front(text.starts_with("-") ? 1 : 0);
  if (digits.empty() || (!llvm::isDigit(digits.front()) && digits.front() != '.'))
    return std::nullopt;
  Number number;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number.value);
  number.text = text.take_front(end - text.begin());
  return error == std::errc() ? std::optional(number) : std::nullopt;
}

/// Integers are counts and checksums, for which no difference is small.
bool areClose(const Number &left, const Number &right, double tolerance) {
  if (left.isInteger() && right.isInteger())
    return left.text == right.text;
  return std::abs(left.value - right.value) <= tolerance * std::max({1.0, std::abs(left.value), std::abs(right.value)});
}

/// A number that gains a sign or a digit shifts the padding around it, so a run of blanks counts as one.
bool areClose(llvm::StringRef left, llvm::StringRef right, double tolerance) {
  while (!left.empty() && !right.empty()) {
    const std::optional<Number> first = numberAt(left.ltrim(' '));
    const std::optional<Number> second = numberAt(right.ltrim(' '));
    if (first && second) {
      if (!areClose(*first, *second, tolerance))
        return false;
      left = left.ltrim(' ').drop_front(first->text.size());
      right = right.ltrim(' ').drop_front(second->text.size());
    } else if (left.front() == right.front()) {
      const bool isBlank = left.front() == ' ';
      left = isBlank ? left.ltrim(' ') : left.drop_front();
      right = isBlank ? right.ltrim(' ') : right.drop_front();
    } else {
      return false;
    }
  }
  return left == right;
}

std::vector<llvm::StringRef> comparedLines(llvm::StringRef output, const Leeway &leeway) {
  const llvm::Regex ignored(leeway.ignoredLines);
  std::vector<llvm::StringRef> lines;
  output.consume_back("\n");
  for (const llvm::StringRef line : llvm::split(output, '\n'))
    if (!output.empty() && (leeway.ignoredLines.empty() || !ignored.match(line)))
      lines.push_back(line);
  return lines;
}

std::string quote(const std::vector<llvm::StringRef> &lines, size_t index) {
  return index < lines.size() ? lines[index].take_front(kLongestQuote).str() : "(the output has ended)";
}

} // namespace

ValidationStep compareOutputs(std::string_view baseline, std::string_view upgraded, const Leeway &leeway) {
  const std::vector<llvm::StringRef> before = comparedLines(baseline, leeway);
  const std::vector<llvm::StringRef> after = comparedLines(upgraded, leeway);
  if (before.empty() && after.empty())
    return ValidationStep::failed("there is nothing to compare: make --run print its results");
  const auto areEqual = [&](llvm::StringRef left, llvm::StringRef right) {
    return left == right || (leeway.tolerance > 0 && areClose(left, right, leeway.tolerance));
  };
  const auto [left, right] = std::ranges::mismatch(before, after, areEqual);
  if (left == before.end() && right == after.end())
    return ValidationStep::passed(
        fmt::format("{} of output equal to the baseline{}", counted(before.size(), "line"),
                    before == after ? "" : fmt::format(", within a tolerance of {}", leeway.tolerance)));
  const size_t index = left - before.begin();
  return ValidationStep::failed(fmt::format("the output differs from the baseline at compared line {}", index + 1),
                                {"baseline: " + quote(before, index), "upgraded: " + quote(after, index)});
}

} // namespace culift
