#include "builds/cmake/language/pattern.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::cmake {

namespace {

/// Longer expressions are refused: the matcher recurses on their groups.
constexpr size_t kLongestExpression = 2048;

/// To POSIX syntax. CMake has no counts or back references, and allows an empty alternative.
std::string toPosix(std::string_view expression) {
  if (expression.size() > kLongestExpression)
    return "(";
  std::string posix;
  bool branchIsEmpty = true;
  for (size_t at = 0; at < expression.size(); ++at) {
    const char c = expression[at];
    if ((c == '|' || c == ')') && branchIsEmpty)
      posix += "()";
    branchIsEmpty = c == '|' || c == '(';
    if (c == '\\' && at + 1 < expression.size()) {
      posix += llvm::Regex::escape(expression.substr(++at, 1));
    } else if (c == '[') {
      const size_t first = at + (expression.substr(at).starts_with("[^") ? 2 : 1);
      const size_t last = std::min(expression.find(']', first + 1), expression.size());
      posix += expression.substr(at, last + 1 - at);
      at = last;
    } else {
      posix += c == '{' || c == '}' ? std::string{'\\', c} : std::string{c};
    }
  }
  return branchIsEmpty ? posix + "()" : posix;
}

void appendReplacement(TracedText &result, const TracedText &replacement, const Words &groups) {
  const std::string &text = replacement.str();
  for (size_t at = 0; at < text.size(); ++at) {
    const bool escaped = text[at] == '\\' && at + 1 < text.size();
    at += escaped;
    if (escaped && llvm::isDigit(text[at])) {
      if (const size_t group = text[at] - '0'; group < groups.size())
        result += groups[group];
    } else if (escaped && text[at] == 'n') {
      result += "\n";
    } else {
      result.appendPart(replacement, at, 1);
    }
  }
}

} // namespace

Pattern::Pattern(std::string_view expression) : regex_(toPosix(expression)) {}

std::optional<Pattern::Match> Pattern::find(const TracedText &text, size_t from) const {
  llvm::SmallVector<llvm::StringRef> groups;
  if (!regex_.match(llvm::StringRef(text.str()).substr(from), &groups))
    return std::nullopt;
  const char *base = text.str().data();
  Match match{static_cast<size_t>(groups[0].begin() - base), static_cast<size_t>(groups[0].end() - base)};
  for (const llvm::StringRef group : groups)
    match.groups.push_back(group.empty() ? TracedText() : text.substr(group.begin() - base, group.size()));
  return match;
}

std::optional<TracedText> Pattern::replace(const TracedText &text, const TracedText &replacement, size_t limit) const {
  TracedText result;
  size_t at = 0;
  while (at < text.size()) {
    const std::optional<Match> match = find(text, at);
    if (!match || match->begin == match->end)
      break;
    result.appendPart(text, at, match->begin - at);
    appendReplacement(result, replacement, match->groups);
    at = match->end;
    if (result.size() > limit)
      return std::nullopt;
  }
  result.appendPart(text, at);
  return result;
}

} // namespace culift::cmake
