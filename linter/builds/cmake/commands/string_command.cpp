#include "builds/cmake/commands/commands.h"

#include <llvm/ADT/StringExtras.h>

namespace culift::cmake {

namespace {

using Result = std::optional<TracedText>;

Result replaced(const TracedText &input, const TracedText &from, const TracedText &to) {
  if (!from.isKnown() || (!from.empty() && llvm::StringRef(input.str()).count(from.str()) * to.size() > kLargestValue))
    return std::nullopt;
  return replaceAll(input, from.str(), to);
}

Result allMatches(const Pattern &pattern, const TracedText &input, Words &lastGroups) {
  Words found;
  for (size_t at = 0; const std::optional<Pattern::Match> match = pattern.find(input, at); at = match->end) {
    if (match->begin == match->end)
      break;
    found.push_back(match->groups[0]);
    lastGroups = match->groups;
  }
  if (!input.isKnown())
    found.push_back(input.substr(input.str().find(TracedText::kUnknown), 1));
  return joinList(found);
}

/// `arguments` start at MATCH, MATCHALL or REPLACE.
void regex(Interpreter &cmake, Values arguments) {
  const std::string &mode = arguments[0].str();
  const size_t output = mode == "REPLACE" ? 3 : 2;
  if (arguments.size() <= output)
    return;
  const TracedText input = join(arguments.subspan(output + 1), "");
  const Pattern &pattern = cmake.workspace.pattern(arguments[1].str());
  cmake.spend(input.size() / 8);
  const std::optional<Pattern::Match> first = pattern.find(input);
  Words groups = first ? first->groups : Words();
  Result result;
  if (arguments[1].isKnown() && pattern.isValid() && !isOpaque(input)) {
    if (mode == "REPLACE")
      result = pattern.replace(input, arguments[2], kLargestValue);
    else if (mode == "MATCHALL")
      result = allMatches(pattern, input, groups);
    else if (first || input.isKnown())
      result = first ? first->groups[0] : TracedText();
  }
  // What was not matched may have been in the unknown part.
  if (!result || (mode == "REPLACE" && !input.isKnown() && result->isKnown())) {
    result = input.isKnown() ? cmake.unknown() : input.substr(input.str().find(TracedText::kUnknown), 1);
    groups.assign(4, *result);
  }
  cmake.setMatches(groups);
  cmake.set(arguments[output].str(), std::move(*result));
}

Result compared(const std::string &relation, const std::string &left, const std::string &right) {
  const bool holds = relation == "NOTEQUAL" ? left != right
                     : left == right        ? relation.ends_with("EQUAL")
                                            : relation.starts_with(left < right ? "LESS" : "GREATER");
  return TracedText(holds ? "1" : "0");
}

TracedText identifierOf(const TracedText &text) {
  std::string identifier = text.str();
  std::ranges::replace_if(identifier, [](char c) { return !llvm::isAlnum(c); }, '_');
  return TracedText(!identifier.empty() && llvm::isDigit(identifier[0]) ? "_" + identifier : identifier, text.origin());
}

Result repeated(const TracedText &text, std::optional<int64_t> count) {
  if (!count || static_cast<uint64_t>(*count) > kMostIterations || *count * text.size() > kLargestValue)
    return std::nullopt;
  return join(Words(*count, text), "");
}

/// The operations whose last argument names the output, which `inputs` leave out.
Result evaluate(std::string_view operation, Values inputs) {
  if (inputs.size() == 1 && (operation == "TOUPPER" || operation == "TOLOWER"))
    return operation == "TOUPPER" ? toUpper(inputs[0]) : toLower(inputs[0]);
  if (inputs.size() == 1 && operation == "STRIP")
    return trim(inputs[0]);
  if (inputs.empty() || !llvm::all_of(inputs, std::mem_fn(&TracedText::isKnown)))
    return std::nullopt;
  if (operation == "LENGTH")
    return TracedText(std::to_string(inputs[0].size()));
  if (operation == "MAKE_C_IDENTIFIER")
    return identifierOf(inputs[0]);
  if (operation == "REPEAT" && inputs.size() == 2)
    return repeated(inputs[0], integerOf(inputs[1].str()));
  if (operation == "COMPARE" && inputs.size() == 3)
    return compared(inputs[0].str(), inputs[1].str(), inputs[2].str());
  if (operation == "SUBSTRING" && inputs.size() == 3) {
    const std::optional<int64_t> start = integerOf(inputs[1].str());
    const std::optional<int64_t> length = integerOf(inputs[2].str());
    if (start && length)
      return inputs[0].substr(*start, *length);
  }
  return std::nullopt;
}

void findSubstring(Interpreter &cmake, Values arguments) {
  const std::string &text = arguments[1].str();
  const size_t at = arguments.size() > 4 ? text.rfind(arguments[2].str()) : text.find(arguments[2].str());
  const bool isKnown = arguments[2].isKnown() && (at != std::string::npos || arguments[1].isKnown());
  cmake.set(arguments[3].str(), isKnown ? TracedText(std::to_string(static_cast<int64_t>(at))) : cmake.unknown());
}

void string(Interpreter &cmake, Values arguments) {
  const std::string &operation = arguments[0].str();
  const std::string &second = arguments[1].str();
  const auto joinedFrom = [&](size_t first) { return join(arguments.subspan(first), ""); };
  if (operation == "REGEX")
    regex(cmake, arguments.subspan(1));
  else if (operation == "APPEND")
    cmake.append(second, "", joinedFrom(2));
  else if (operation == "PREPEND")
    cmake.set(second, joinedFrom(2) + cmake.get(second));
  else if (operation == "CONCAT")
    cmake.set(second, joinedFrom(2));
  else if (operation == "JOIN" && arguments.size() > 2 && second.size() * arguments.size() < kLargestValue)
    cmake.set(arguments[2].str(), join(arguments.subspan(3), second));
  else if (operation == "REPLACE" && arguments.size() > 3)
    cmake.set(arguments[3].str(), replaced(joinedFrom(4), arguments[1], arguments[2]).value_or(cmake.unknown()));
  else if (operation == "FIND" && arguments.size() > 3)
    findSubstring(cmake, arguments);
  else if (operation == "CONFIGURE" && arguments.size() > 2)
    cmake.set(arguments[2].str(), configured(cmake, arguments[1], Keywords(arguments, {"@ONLY"}).has("@ONLY")));
  else if (llvm::is_contained({"TIMESTAMP", "JSON", "UUID", "MD5"}, operation) || operation.starts_with("SHA"))
    cmake.setUnknown(second);
  else
    cmake.set(arguments.back().str(),
              evaluate(operation, arguments.subspan(1, arguments.size() - 2)).value_or(cmake.unknown()));
}

} // namespace

TracedText configured(Interpreter &cmake, const TracedText &text, bool atOnly) {
  const std::string_view source = text.str();
  TracedText result;
  size_t copied = 0;
  for (size_t at = source.find('@'); at != std::string_view::npos; at = source.find('@', at + 1)) {
    const size_t end = source.find('@', at + 1);
    if (end == std::string_view::npos || !isName(source.substr(at + 1, end - at - 1)))
      continue;
    result.appendPart(text, copied, at - copied);
    result += cmake.get(source.substr(at + 1, end - at - 1));
    copied = (at = end) + 1;
    if (result.size() > kLargestValue)
      return cmake.unknown();
  }
  result.appendPart(text, copied);
  return atOnly ? result : cmake.expand(result, false);
}

Builtins stringCommands() { return {{"string", 2, string}}; }

} // namespace culift::cmake
