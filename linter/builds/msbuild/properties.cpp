#include "builds/msbuild/properties.h"

#include "builds/plain_values.h"

#include <llvm/ADT/StringExtras.h>

namespace culift::msbuild {

namespace {

constexpr size_t kLargestValue = size_t{1} << 16;
constexpr unsigned kDeepestCondition = 32;

/// The index of the parenthesis that closes the one at `open`, or the size of the text.
size_t closingParenthesis(std::string_view text, size_t open) {
  for (int depth = 0; open < text.size(); ++open) {
    depth += (text[open] == '(') - (text[open] == ')');
    if (depth == 0)
      break;
  }
  return open;
}

class Condition {
public:
  using Exists = std::function<Truth(const TracedText &)>;

  Condition(std::string_view text, const Properties &properties, const Exists &exists)
      : rest_(text), properties_(properties), exists_(exists) {}

  Truth evaluate() {
    const Truth truth = joined("or", 0);
    return rest_.trim().empty() ? truth : std::nullopt;
  }

private:
  bool take(llvm::StringRef token) { return (rest_ = rest_.ltrim()).consume_front_insensitive(token); }

  Truth joined(llvm::StringRef keyword, unsigned depth) {
    const bool decisive = keyword == "or";
    Truth all = !decisive;
    do {
      const Truth next = decisive ? joined("and", depth) : test(depth);
      if (all != decisive && next != !decisive)
        all = next;
    } while (take(keyword));
    return all;
  }

  TracedText operand() {
    const bool isQuoted = take("'");
    const size_t end = isQuoted                  ? rest_.find('\'')
                       : rest_.starts_with("$(") ? closingParenthesis(rest_, 1) + 1
                                                 : rest_.find_first_of(" =!<>()");
    const llvm::StringRef written = rest_.take_front(end);
    rest_ = rest_.substr(written.size() + isQuoted);
    return properties_.expand(TracedText(written));
  }

  Truth test(unsigned depth) {
    if (depth == kDeepestCondition)
      return std::nullopt;
    if (take("!")) {
      const Truth inner = test(depth + 1);
      return inner ? Truth(!*inner) : inner;
    }
    const bool asksForFile = take("exists");
    if (take("(")) {
      const Truth inner = asksForFile ? exists_(operand()) : joined("or", depth + 1);
      return take(")") ? inner : std::nullopt;
    }
    const TracedText left = operand();
    for (const llvm::StringRef relation : {"==", "!=", "<=", ">=", "<", ">"})
      if (take(relation))
        return compare(left, relation, operand());
    return compare(left, "==", TracedText("true"));
  }

  static Truth compare(const TracedText &left, llvm::StringRef relation, const TracedText &right) {
    if (!left.isKnown() || !right.isKnown())
      return std::nullopt;
    if (relation == "==" || relation == "!=")
      return llvm::StringRef(left.str()).equals_insensitive(right.str()) == (relation == "==");
    const std::strong_ordering order = compareVersions(left.str(), right.str());
    return std::is_eq(order) ? relation.ends_with('=') : relation.starts_with(std::is_lt(order) ? '<' : '>');
  }

  llvm::StringRef rest_;
  const Properties &properties_;
  const Exists &exists_;
};

} // namespace

const TracedText *Properties::find(std::string_view name) const {
  const auto found = values_.find(llvm::StringRef(name).lower());
  return found == values_.end() ? nullptr : &found->second;
}

void Properties::set(std::string_view name, TracedText value) {
  values_[llvm::StringRef(name).lower()] = std::move(value);
}

TracedText Properties::expand(const TracedText &text, const Properties &metadata) const {
  const std::string_view source = text.str();
  TracedText result;
  size_t copied = 0;
  for (size_t at = 0; at + 1 < source.size(); ++at) {
    if ((source[at] != '$' && source[at] != '%') || source[at + 1] != '(')
      continue;
    const size_t end = closingParenthesis(source, at + 1);
    const std::string_view name = source.substr(at + 2, end - at - 2);
    result.appendPart(text, copied, at - copied);
    if (!isName(name) || result.size() > kLargestValue)
      result += TracedText::unknown(text.substr(at, end - at).origin());
    else if (source[at] == '%')
      result += metadata[name];
    // What Visual Studio or an installer defines is nearly always a folder.
    else if (const llvm::StringRef word = name;
             !find(name) && (word.contains_insensitive("path") || word.contains_insensitive("dir")))
      result += TracedText::unknown();
    else
      result += (*this)[name];
    copied = (at = end) + 1;
  }
  result.appendPart(text, copied);
  return result;
}

Truth evaluateCondition(const TracedText &condition, const Properties &properties, const Condition::Exists &exists) {
  return trim(condition).empty() ? true : Condition(condition.str(), properties, exists).evaluate();
}

} // namespace culift::msbuild
