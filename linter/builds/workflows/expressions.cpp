#include "builds/workflows/expressions.h"

#include "builds/words.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift {
namespace {

std::optional<bool> truthOf(const TracedText &value) {
  return value.isKnown() ? std::optional(!isOneOf(value.str(), {"", "false", "0"})) : std::nullopt;
}

TracedText valueOf(bool truth) { return TracedText(truth ? "true" : "false"); }

class Expression {
public:
  Expression(const TracedText &text, const Environment &values) : text_(text), rest_(text.str()), values_(values) {}

  TracedText evaluate() {
    const TracedText value = either();
    return rest_.trim().empty() ? value : TracedText::unknown();
  }

private:
  static constexpr int kDeepest = 50;

  bool take(llvm::StringRef mark) { return (rest_ = rest_.ltrim()).consume_front(mark); }

  TracedText cut(size_t length) {
    const TracedText part = text_.substr(text_.size() - rest_.size(), length);
    rest_ = rest_.substr(length);
    return part;
  }

  TracedText either() {
    TracedText left = both();
    while (take("||"))
      if (TracedText right = both(); truthOf(left) == false)
        left = std::move(right);
    return left;
  }

  TracedText both() {
    TracedText left = comparison();
    while (take("&&"))
      if (TracedText right = comparison(); truthOf(left) == true || truthOf(right) == false)
        left = std::move(right);
    return left;
  }

  TracedText comparison() {
    TracedText left = operand();
    const bool isEqual = take("==");
    if (!isEqual && !take("!="))
      return left;
    const TracedText right = operand();
    return left.isKnown() && right.isKnown()
               ? valueOf(llvm::StringRef(left.str()).equals_insensitive(right.str()) == isEqual)
               : TracedText::unknown();
  }

  TracedText call(llvm::StringRef name) {
    Words arguments;
    if (!take(")")) {
      for (arguments.push_back(either()); take(",");)
        arguments.push_back(either());
      take(")");
    }
    if (name == "always" || name == "success")
      return valueOf(true);
    if (arguments.size() != 2 || !join(arguments).isKnown())
      return TracedText::unknown();
    const llvm::StringRef whole = arguments[0].str(), part = arguments[1].str();
    return name == "startswith" ? valueOf(whole.starts_with_insensitive(part))
           : name == "endswith" ? valueOf(whole.ends_with_insensitive(part))
           : name == "contains" ? valueOf(whole.contains_insensitive(part))
           : name == "format"   ? replaceAll(arguments[0], "{0}", arguments[1])
                                : TracedText::unknown();
  }

  TracedText operand() {
    const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
    if (depth_ > kDeepest)
      return TracedText::unknown();
    if (take("!")) {
      const std::optional<bool> truth = truthOf(operand());
      return truth ? valueOf(!*truth) : TracedText::unknown();
    }
    const bool isGroup = take("(");
    if (isGroup || take("'")) {
      const TracedText value = isGroup ? either() : cut(rest_.find('\''));
      return take(isGroup ? ")" : "'") ? value : TracedText::unknown();
    }
    TracedText word =
        cut(rest_.find_if_not([](char c) { return llvm::isAlnum(c) || c == '.' || c == '_' || c == '-'; }));
    const std::string name = llvm::StringRef(word.str()).lower();
    if (take("("))
      return call(name);
    if (name == "true" || name == "false" || llvm::isDigit(name[0]))
      return word;
    const auto found = values_.find(name);
    return found == values_.end() ? TracedText::unknown() : found->second;
  }

  const TracedText &text_;
  llvm::StringRef rest_;
  const Environment &values_;
  int depth_ = 0;
};

} // namespace

TracedText withExpressions(const TracedText &text, const Environment &values) {
  TracedText filled;
  size_t at = 0;
  for (size_t open = text.str().find("${{"); open != std::string::npos; open = text.str().find("${{", at)) {
    const size_t close = text.str().find("}}", open);
    if (close == std::string::npos || filled.size() > kLongestValue)
      return TracedText::unknown();
    filled.appendPart(text, at, open - at);
    filled += Expression(text.substr(open + 3, close - open - 3), values).evaluate();
    at = close + 2;
  }
  filled.appendPart(text, at);
  return filled;
}

std::optional<bool> conditionHolds(const TracedText &condition, const Environment &values) {
  if (condition.empty())
    return true;
  return truthOf(condition.str().starts_with("${{") ? withExpressions(trim(condition), values)
                                                    : Expression(condition, values).evaluate());
}

} // namespace culift
