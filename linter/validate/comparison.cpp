#include "validate/comparison.h"

#include "report/report.h"

#include <charconv>
#include <cmath>

#include <fmt/format.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <set>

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

/// Two runs may agree on a time by chance, so it is known by its unit too.
bool isMeasurement(llvm::StringRef word, llvm::StringRef next, llvm::StringRef line) {
  static const llvm::Regex unit("^[0-9.e+-]*[[(]?([mun]?s|[mu]?secs?|(milli|micro)?seconds?|[kmgt]i?b(ytes)?/"
                                "s(ec)?|[kmgt]?flops?(/s)?|fps|cycles|clocks|x)[]).,;]*$",
                                llvm::Regex::IgnoreCase);
  static const llvm::Regex topic(
      "(^|[^a-z])(time|timing|elapsed|took|speed-?up|bandwidth|throughput|version|driver|runtime|free)([^a-z]|$)",
      llvm::Regex::IgnoreCase);
  // The words of its clause say what this one is.
  const llvm::StringRef before = line.take_front(word.begin() - line.begin());
  const llvm::StringRef label(before.begin() + (before.find_last_of(",;") + 1),
                              word.end() - before.begin() - (before.find_last_of(",;") + 1));
  return llvm::any_of(word, llvm::isDigit) &&
         (word.contains("0x7") || unit.match(word) || unit.match(next) || topic.match(label));
}

bool agrees(llvm::StringRef old, llvm::StringRef again, llvm::StringRef now, double tolerance) {
  std::array<llvm::SmallVector<llvm::StringRef>, 3> words;
  for (const auto &[line, into] : llvm::zip(std::array{old, again, now}, words))
    llvm::SplitString(line, into);
  const auto &[first, second, third] = words;
  if (old == now || first.size() != second.size())
    return true;
  return first.size() == third.size() && llvm::all_of(llvm::seq(first.size()), [&](size_t at) {
           const auto &word = words[0][at];
           // A sum by atomics varies in its last digits, and must still be that sum.
           constexpr double kRounding = 1e-3;
           if (word != words[1][at] && !areClose(word, words[1][at], kRounding))
             return true;
           return word == words[2][at] || isMeasurement(word, at + 1 < words[0].size() ? words[0][at + 1] : "", old) ||
                  areClose(word, words[2][at], word != words[1][at] ? 10 * kRounding : tolerance);
         });
}

std::string quote(const std::vector<llvm::StringRef> &lines, size_t index) {
  return index < lines.size() ? lines[index].take_front(kLongestQuote).str() : "(the output has ended)";
}

} // namespace

ValidationStep compareOutputs(std::string_view baseline, std::string_view again, std::string_view upgraded,
                              const Leeway &leeway) {
  std::vector<llvm::StringRef> before = comparedLines(baseline, leeway), second = comparedLines(again, leeway),
                               after = comparedLines(upgraded, leeway);
  if (before.empty() && after.empty())
    return ValidationStep::skipped("nothing is printed");
  if (before.size() != second.size())
    return ValidationStep::skipped("the old program prints a different number of lines each time");
  // Threads print in any order.
  if (before != second && std::multiset(before.begin(), before.end()) == std::multiset(second.begin(), second.end()))
    for (std::vector<llvm::StringRef> *lines : {&before, &second, &after})
      llvm::sort(*lines);
  size_t index = 0;
  while (index < std::min(before.size(), after.size()) &&
         agrees(before[index], second[index], after[index], leeway.tolerance))
    ++index;
  if (index == before.size() && index == after.size())
    return ValidationStep::passed(fmt::format(
        "{} of output equal to the baseline{}", counted(before.size(), "line"),
        before == after ? "" : fmt::format(", but for what varies by itself and a tolerance of {}", leeway.tolerance)));
  return ValidationStep::failed(fmt::format("the output differs from the baseline at compared line {}", index + 1),
                                {"baseline: " + quote(before, index), "upgraded: " + quote(after, index)});
}

} // namespace culift
