#include "builds/make/syntax.h"

#include <algorithm>

#include <llvm/ADT/StringRef.h>

namespace culift::make {

namespace {

bool isEscaped(std::string_view text, size_t at) {
  return at > 0 && (at - 1 - text.find_last_not_of('\\', at - 1)) % 2 == 1;
}

TracedText withoutComment(TracedText text) {
  if (text.str().find('#') == std::string::npos)
    return text;
  return replaceAll(text.substr(0, findOutsideReferences(text.str(), "#")), "\\#", TracedText("#"));
}

TracedText withoutLeadingBlanks(TracedText text) {
  const size_t start = text.str().find_first_not_of(kBlanks);
  return start == 0 ? std::move(text) : text.substr(start);
}

/// Where the operator of an assignment starts and ends. A name holds no blank.
std::optional<std::pair<size_t, size_t>> findOperator(std::string_view text) {
  const size_t found = findOutsideReferences(text, ":=");
  const size_t equals = text.find_first_not_of(':', found);
  if (equals == std::string_view::npos || text[equals] != '=')
    return std::nullopt;
  const size_t start =
      found == equals && found > 0 && llvm::StringRef("+?!").contains(text[found - 1]) ? found - 1 : found;
  const std::string_view name = llvm::StringRef(text).take_front(start).rtrim();
  if (name.empty() || findOutsideReferences(name, kBlanks) != std::string_view::npos)
    return std::nullopt;
  return std::pair(start, equals + 1);
}

} // namespace

std::vector<Line> splitLines(const TracedText &text) {
  const std::string &whole = text.str();
  std::vector<Line> lines;
  for (size_t start = 0, end = 0; start < whole.size(); start = end + 1) {
    for (end = whole.find('\n', start); end != std::string::npos && isEscaped(whole, end);)
      end = whole.find('\n', end + 1);
    end = std::min(end, whole.size());
    Line line{text.substr(start, end - start)};
    line.statement = withoutLeadingBlanks(withoutComment(joinContinuations(line.raw)));
    line.span = extentOf(trim(line.raw));
    line.assignment = parseAssignment(line.statement);
    lines.push_back(std::move(line));
  }
  return lines;
}

TracedText joinContinuations(const TracedText &text) {
  const std::string &whole = text.str();
  TracedText result;
  size_t start = 0;
  for (size_t at = 0; (at = whole.find("\\\n", start)) != std::string::npos;) {
    const size_t length = llvm::StringRef(whole).slice(start, at).rtrim(" \t").size();
    result.appendPart(text, start, length);
    result += length > 0 || start == 0 ? " " : "";
    start = std::min(whole.find_first_not_of(" \t", at + 2), whole.size());
  }
  result.appendPart(text, start);
  return result;
}

size_t skipReference(std::string_view text, size_t at) {
  const char open = at + 1 < text.size() ? text[at + 1] : '\0', close = open == '(' ? ')' : '}';
  if (open != '(' && open != '{')
    return std::min(at + 2, text.size());
  for (size_t depth = 0; ++at < text.size();) {
    if (text[at] == open)
      ++depth;
    else if (text[at] == close && --depth == 0)
      return at + 1;
  }
  return text.size();
}

size_t findOutsideReferences(std::string_view text, std::string_view characters, size_t from) {
  for (size_t at = from; at < text.size(); at = text[at] == '$' ? skipReference(text, at) : at + 1)
    if (llvm::is_contained(characters, text[at]) && !isEscaped(text, at))
      return at;
  return std::string_view::npos;
}

Words splitArguments(const TracedText &text, size_t most) {
  const std::string &whole = text.str();
  Words arguments;
  size_t start = 0;
  int depth = 0;
  for (size_t at = 0; at < whole.size() && arguments.size() + 1 < most; ++at) {
    if (whole[at] == '$' && whole[at + 1] == '{')
      at = skipReference(whole, at) - 1;
    depth += static_cast<int>(whole[at] == '(') - static_cast<int>(whole[at] == ')');
    if (whole[at] == ',' && depth <= 0) {
      arguments.push_back(text.substr(start, at - start));
      start = at + 1;
    }
  }
  arguments.push_back(text.substr(start));
  return arguments;
}

bool takeKeyword(TracedText &text, std::string_view keyword) {
  if (!text.str().starts_with(keyword) || (text.size() > keyword.size() && !isBlank(text.str()[keyword.size()])))
    return false;
  text = withoutLeadingBlanks(text.substr(keyword.size()));
  return true;
}

std::optional<Assignment> parseAssignment(TracedText text) {
  Assignment assignment{.operation = "="};
  std::optional<std::pair<size_t, size_t>> operation;
  while (!(operation = findOperator(text.str())) && !assignment.isDefine) {
    if (takeKeyword(text, "export"))
      assignment.isExported = true;
    else if (takeKeyword(text, "override"))
      assignment.isOverride = true;
    else if (takeKeyword(text, "private"))
      assignment.isPrivate = true;
    else if (takeKeyword(text, "define"))
      assignment.isDefine = true;
    else
      return std::nullopt;
  }
  assignment.name = trim(text.substr(0, operation ? operation->first : std::string::npos));
  if (operation) {
    assignment.operation = text.str()[operation->first] == '=' ? "=" : std::string{text.str()[operation->first], '='};
    assignment.value = withoutLeadingBlanks(text.substr(operation->second));
  }
  return assignment;
}

bool matchesPattern(std::string_view pattern, std::string_view word) {
  const size_t percent = pattern.find('%');
  if (percent == std::string_view::npos)
    return pattern == word;
  return word.size() + 1 >= pattern.size() && word.ends_with(pattern.substr(percent + 1)) &&
         word.starts_with(pattern.substr(0, percent));
}

std::optional<TracedText> stemOf(std::string_view pattern, const TracedText &word) {
  if (!matchesPattern(pattern, word.str()))
    return std::nullopt;
  return word.substr(pattern.find('%'), word.size() + 1 - pattern.size());
}

TracedText withStem(const TracedText &pattern, const TracedText &stem) {
  const size_t percent = pattern.str().find('%');
  if (percent == std::string::npos)
    return pattern;
  TracedText result = pattern.substr(0, percent);
  result += stem;
  result.appendPart(pattern, percent + 1);
  return result;
}

} // namespace culift::make
