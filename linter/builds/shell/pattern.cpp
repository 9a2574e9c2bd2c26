#include "builds/shell/pattern.h"

#include <llvm/ADT/StringExtras.h>

namespace culift::shell {

namespace {

constexpr size_t kLongestPattern = 256;
constexpr size_t kMostRepeats = 256;

std::string_view classOf(char letter) {
  return letter == 'd' ? "0-9" : letter == 's' ? "[:space:]" : letter == 'w' ? "[:alnum:]_" : "";
}

/// Rewrites a pattern in POSIX's extended syntax.
class Translator {
public:
  Translator(llvm::StringRef text, Pattern::Dialect dialect) : rest_(text), dialect_(dialect) {}

  std::optional<std::string> translate() {
    while (!rest_.empty()) {
      const char c = take();
      if (c == '\\' ? !escape() : c == '[' ? !bracket() : !plain(c))
        return std::nullopt;
    }
    return result_;
  }

private:
  char take() {
    const char c = rest_.front();
    rest_ = rest_.drop_front();
    return c;
  }

  bool isBasic() const { return dialect_ == Pattern::Dialect::Basic; }
  static bool needsBackslashInBasic(char c) { return llvm::StringRef("(){}+?|").contains(c); }

  bool special(char c) {
    size_t most = 0;
    if (c == '{' && !rest_.split('}').first.rtrim(',').rsplit(',').second.consumeInteger(10, most))
      repeats_ *= std::clamp<size_t>(most, 1, kMostRepeats + 1);
    if (c == '{' && !llvm::StringRef(rest_).consumeInteger(10, most))
      repeats_ *= std::clamp<size_t>(most, 1, kMostRepeats + 1);
    result_ += c;
    return repeats_ <= kMostRepeats;
  }

  bool plain(char c) {
    if (dialect_ == Pattern::Dialect::Perl && c == '(')
      rest_.consume_front("?:");
    if (c == '?' && !isBasic() && !result_.empty() && llvm::StringRef("(*+").contains(result_.back()))
      return false;
    if (!isBasic() || !needsBackslashInBasic(c))
      return special(c);
    result_ += {'\\', c};
    return true;
  }

  bool escape() {
    if (rest_.empty())
      return false;
    const char c = take();
    if (isBasic() && needsBackslashInBasic(c))
      return special(c);
    if (const std::string_view members = classOf(llvm::toLower(c)); !members.empty())
      result_ += (llvm::isUpper(c) ? "[^" : "[") + std::string(members) + "]";
    else if (c == 't' || c == 'n')
      result_ += c == 't' ? '\t' : '\n';
    else if (c == '<' || (c == 'b' && (result_.empty() || result_.back() == '(')))
      result_ += "[[:<:]]";
    else if (c == '>' || (c == 'b' && rest_.empty()))
      result_ += "[[:>:]]";
    else if (llvm::isAlnum(c))
      return false;
    else
      result_ += {'\\', c};
    return true;
  }

  bool bracket() {
    result_ += rest_.consume_front("^") ? "[^" : "[";
    for (bool isFirst = true; !rest_.empty(); isFirst = false) {
      if (rest_.starts_with("[:") && rest_.contains(":]")) {
        result_ += rest_.split(":]").first.str() + ":]";
        rest_ = rest_.split(":]").second;
        continue;
      }
      const char c = take();
      if (c == '\\' && dialect_ == Pattern::Dialect::Perl && !rest_.empty()) {
        const char letter = take();
        result_ += classOf(letter).empty() ? std::string(1, letter) : std::string(classOf(letter));
        continue;
      }
      result_ += c;
      if (c == ']' && !isFirst)
        return true;
    }
    return false;
  }

  llvm::StringRef rest_;
  Pattern::Dialect dialect_;
  std::string result_;
  size_t repeats_ = 1;
};

/// Takes what must stand before and after the reported part out of a Perl pattern.
std::pair<llvm::StringRef, llvm::StringRef> takeSurroundings(llvm::StringRef &text) {
  llvm::StringRef before, after;
  if (text.contains("\\K"))
    std::tie(before, text) = text.split("\\K");
  else if (text.consume_front("(?<="))
    std::tie(before, text) = text.split(')');
  if (text.contains("(?=") && text.ends_with(")"))
    std::tie(text, after) = text.drop_back().rsplit("(?=");
  return {before, after};
}

TracedText substitute(const TracedText &replacement, const Words &groups) {
  TracedText result;
  const std::string &text = replacement.str();
  for (size_t at = 0; at < text.size(); ++at) {
    const bool isEscaped = text[at] == '\\' && at + 1 < text.size();
    const char c = text[isEscaped ? ++at : at];
    if (isEscaped ? llvm::isDigit(c) : c == '&') {
      if (const size_t group = isEscaped ? c - '0' : 0; group < groups.size())
        result += groups[group];
    } else if (isEscaped && (c == 'n' || c == 't')) {
      result += c == 'n' ? "\n" : "\t";
    } else {
      result.appendPart(replacement, at, 1);
    }
  }
  return result;
}

} // namespace

std::optional<Pattern> Pattern::compile(std::string_view text, Dialect dialect, bool ignoresCase) {
  if (text.size() > kLongestPattern || text.find(TracedText::kUnknown) != std::string_view::npos)
    return std::nullopt;
  llvm::StringRef middle = text;
  const auto [before, after] =
      dialect == Dialect::Perl ? takeSurroundings(middle) : std::pair<llvm::StringRef, llvm::StringRef>();
  const bool isSurrounded = !before.empty() || !after.empty();
  const std::string whole = isSurrounded ? (before + "(" + middle + ")" + after).str() : middle.str();
  const auto extended = dialect == Dialect::Fixed ? llvm::Regex::escape(whole) : Translator(whole, dialect).translate();
  if (!extended)
    return std::nullopt;
  llvm::Regex regex(extended->empty() ? "^" : *extended, ignoresCase ? llvm::Regex::IgnoreCase : llvm::Regex::NoFlags);
  const size_t group = isSurrounded ? before.count('(') - before.count("\\(") + 1 : 0;
  if (!regex.isValid() || group > regex.getNumMatches())
    return std::nullopt;
  return Pattern(std::move(regex), group, extended->starts_with('^') && extended->find('|') == std::string::npos);
}

std::optional<Pattern::Match> Pattern::find(const TracedText &line, size_t from) const {
  llvm::SmallVector<llvm::StringRef> groups;
  if (from > line.size() || (from > 0 && isAnchored_) ||
      !regex_.match(llvm::StringRef(line.str()).substr(from), &groups))
    return std::nullopt;
  const auto offsetOf = [&](llvm::StringRef group) -> size_t {
    return group.data() ? group.data() - line.str().data() : from;
  };
  Match match{offsetOf(groups[reportedGroup_]), offsetOf(groups[reportedGroup_]) + groups[reportedGroup_].size()};
  for (const llvm::StringRef group : llvm::drop_begin(groups, reportedGroup_))
    match.groups.push_back(line.substr(offsetOf(group), group.size()));
  return match;
}

std::optional<TracedText> Pattern::replace(const TracedText &line, const TracedText &replacement, size_t which) const {
  TracedText result;
  size_t copied = 0, count = 0;
  bool isReplaced = false;
  for (std::optional<Match> match = find(line); match && result.size() <= kLongestValue;
       match = find(line, match->end + (match->start == match->end ? 1 : 0))) {
    const bool touchesLast = isReplaced && match->end == copied;
    if (touchesLast || (++count != which && which != 0))
      continue;
    result.appendPart(line, copied, match->start - copied);
    result += substitute(replacement, match->groups);
    copied = match->end;
    isReplaced = true;
    if (which != 0)
      break;
  }
  result.appendPart(line, copied);
  return isReplaced ? std::optional(result) : std::nullopt;
}

} // namespace culift::shell
