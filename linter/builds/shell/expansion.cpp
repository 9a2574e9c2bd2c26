#include "builds/shell/arithmetic.h"
#include "builds/shell/interpreter.h"
#include "builds/shell/tools.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::shell {

namespace {

constexpr size_t kLongestMatchedValue = 4096;

bool isNameCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

/// The length of the name of a variable, an argument or a special parameter.
size_t parameterLength(llvm::StringRef text) {
  if (!text.empty() && (llvm::isDigit(text[0]) || llvm::StringRef("@*#?$!-").contains(text[0])))
    return 1;
  return text.take_while(isNameCharacter).size();
}

bool namesObjectsByPattern(llvm::StringRef word) {
  const size_t name = word.rfind('/') + 1;
  return word.ends_with(".o") && word.substr(name).contains('*') && !hasWildcard(word.take_front(name));
}

/// "a{b,c}" gives "ab" and "ac". An option is left alone, since only Bash would do this.
Words expandBraces(const TracedText &word) {
  const std::string &text = word.str();
  const size_t open = text.find('{'), close = text.find('}');
  if (open >= close || close == std::string::npos || text.find(',', open) > close || text.starts_with('-') ||
      text.find_first_of("$\"'=\\`") < close)
    return {word};
  Words words = splitFields(word.substr(open + 1, close - open - 1), ',');
  for (TracedText &each : words)
    each = word.substr(0, open) + each + word.substr(close + 1);
  return words;
}

TracedText withoutAffix(const TracedText &value, const std::string &pattern, bool isPrefix, bool isLongest) {
  const std::string_view text = value.str();
  for (size_t step = 0; step <= text.size(); ++step) {
    const size_t length = isLongest ? text.size() - step : step;
    if (matchesWildcard(pattern, isPrefix ? text.substr(0, length) : text.substr(text.size() - length)))
      return isPrefix ? value.substr(length) : value.substr(0, text.size() - length);
  }
  return value;
}

} // namespace

/// The words that one written word becomes.
class Interpreter::Fields {
public:
  struct Field {
    TracedText text;
    bool mayBePattern = false;
  };

  /// Without separators, nothing is split.
  explicit Fields(std::string separators = "") : separators_(std::move(separators)) {}

  void add(const TracedText &text, bool isQuoted) {
    if (!std::exchange(isOpen_, true))
      fields.emplace_back();
    fields.back().text += text;
    fields.back().mayBePattern |= !isQuoted && text.str().find_first_of("*?[") != std::string::npos;
  }

  void addValue(const TracedText &value, bool isQuoted) {
    if (isQuoted)
      return add(value, isQuoted);
    for (size_t start = 0; start < value.size();) {
      const size_t end = std::min(value.str().find_first_of(separators_, start), value.size());
      if (end > start)
        add(value.substr(start, end - start), isQuoted);
      isOpen_ &= end == value.size();
      start = end + 1;
    }
  }

  void addList(const Words &values, bool isQuoted) {
    for (const TracedText &value : values) {
      isOpen_ &= &value == values.data();
      addValue(value, isQuoted);
    }
  }

  std::vector<Field> fields;

private:
  std::string separators_;
  bool isOpen_ = false;
};

Words Interpreter::expandWords(std::span<const TracedText> words, bool keepsObjectPatterns) {
  const std::string separators = variable("IFS").value_or(TracedText(kBlanks)).str();
  Words result;
  for (const TracedText &written : words) {
    if (written.str().find_first_of("$`\"'\\*?[{") == std::string::npos) {
      result.push_back(written);
      continue;
    }
    for (const TracedText &word : expandBraces(written)) {
      Fields fields(separators);
      expandInto(word, /*isQuoted=*/false, fields);
      for (Fields::Field &field : fields.fields) {
        const std::string &text = field.text.str();
        // Which objects there are depends on what is built first, so that is left to whoever follows the links.
        const bool isPattern = field.mayBePattern && !text.starts_with('-') && text.find('=') == std::string::npos &&
                               !(keepsObjectPatterns && namesObjectsByPattern(text));
        if (isPattern)
          llvm::append_range(result, expandWildcards(context_, state_.directory, {field.text}));
        else
          result.push_back(std::move(field.text));
      }
    }
  }
  commands_ += result.size() >> 4;
  return result;
}

TracedText Interpreter::expandText(const TracedText &word) {
  Fields fields;
  expandInto(word, /*isQuoted=*/false, fields);
  Words parts;
  for (Fields::Field &field : fields.fields)
    parts.push_back(std::move(field.text));
  return join(parts);
}

void Interpreter::expandInto(const TracedText &word, bool isQuoted, Fields &fields) {
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  if (depth_ > kDeepestCall)
    return fields.add(unknown(word.origin()), isQuoted);
  const std::string &text = word.str();
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    const char c = text[at];
    end = skipQuoted(text, at);
    if (c == '$') {
      end = expandDollar(word, at, isQuoted, fields);
    } else if (c == '`') {
      const TracedText inner = word.substr(at + 1, end - at - 2);
      fields.addValue(substitute(replaceAll(replaceAll(inner, "\\`", TracedText("`")), "\\$", TracedText("$"))),
                      isQuoted);
    } else if (c == '\\') {
      const bool isKept = isQuoted && !llvm::StringRef("$`\"\\").contains(text[at + 1]);
      if (text[at + 1] != '\n')
        fields.add(isKept ? word.substr(at, 2) : word.substr(at + 1, 1), true);
    } else if (c == '"' && end > at + 2) {
      expandInto(word.substr(at + 1, end - at - 2), true, fields);
    } else if (c == '"' || (c == '\'' && !isQuoted)) {
      fields.add(word.substr(at + 1, end - at - 2), true);
    } else {
      end = std::min(text.find_first_of("$`\\\"'", at + 1), text.size());
      fields.add(word.substr(at, end - at), isQuoted);
    }
  }
}

size_t Interpreter::expandDollar(const TracedText &word, size_t at, bool isQuoted, Fields &fields) {
  const llvm::StringRef rest = llvm::StringRef(word.str()).substr(at + 1);
  size_t end = skipQuoted(word.str(), at);
  if (rest.starts_with("((") && word.str()[end - 2] == ')') {
    fields.addValue(calculate(word.substr(at + 3, end - at - 5)), isQuoted);
  } else if (rest.starts_with("(")) {
    fields.addValue(substitute(word.substr(at + 2, end - at - 3)), isQuoted);
  } else if (rest.starts_with("{")) {
    expandParameter(word.substr(at + 2, end - at - 3), isQuoted, fields);
  } else if (rest.starts_with("'") && !isQuoted) {
    end = skipQuoted(word.str(), at + 1);
    fields.add(unescape(word.substr(at + 2, end - at - 3)), true);
  } else if (const size_t length = parameterLength(rest); length > 0) {
    expandParameter(word.substr(at + 1, length), isQuoted, fields);
    end += length;
  } else {
    fields.add(word.substr(at, 1), isQuoted);
  }
  return end;
}

std::optional<Words> Interpreter::elementsOf(const std::string &name) const {
  const auto one = [](std::string_view text) { return Words{TracedText(text)}; };
  if (size_t index = 0; llvm::to_integer(name, index, 10))
    return index < state_.arguments.size() ? std::optional(Words{state_.arguments[index]}) : std::nullopt;
  if (name == "@" || name == "*")
    return Words(state_.arguments.begin() + 1, state_.arguments.end());
  if (name == "#")
    return one(std::to_string(state_.arguments.size() - 1));
  if (name == "?" && status_.code && !(status_.isPresumed && isAsking_))
    return one(std::to_string(*status_.code));
  if (name == "?" || name == "$" || name == "!" || name == "-" || name == "RANDOM" || name == "BASH_REMATCH")
    return Words{unknown(state_.file.empty() ? Span() : Span::whole(state_.file))};
  if (name == "PWD" || name == "BASH_SOURCE" || name == "OSTYPE")
    return one(name == "PWD" ? state_.directory.str() : name == "OSTYPE" ? "linux-gnu" : state_.file.str());
  if (const auto found = pinned_.find(name); found != pinned_.end())
    return Words{found->second};
  if (const auto found = state_.variables.find(name); found != state_.variables.end())
    return found->second.elements.empty() ? std::nullopt : std::optional(found->second.elements);
  const std::optional<TracedText> value = findInEnvironment(context_, inherited_, name);
  return value ? std::optional(Words{*value}) : std::nullopt;
}

void Interpreter::expandParameter(const TracedText &expression, bool isQuoted, Fields &fields) {
  llvm::StringRef rest = expression.str();
  const bool asksLength = rest.size() > 1 && rest.consume_front("#");
  const std::string name = rest.take_front(parameterLength(rest)).str();
  rest = rest.drop_front(name.size());
  const std::optional<Words> found = elementsOf(name);
  Words values = found.value_or(Words());
  const bool isList = name == "@" || name == "*" || rest.consume_front("[@]") || rest.consume_front("[*]");
  if (!isList) {
    size_t index = 0;
    if (rest.consume_front("[")) {
      if (!llvm::to_integer(calculate(TracedText(rest.split(']').first)).str(), index, 10))
        return fields.add(unknown(expression.origin()), isQuoted);
      rest = rest.split(']').second;
    }
    // An unknown may stand for any number of elements.
    const bool isUnknown = values.size() == 1 && !values[0].isKnown();
    values = {isUnknown ? values[0] : index < values.size() ? values[index] : TracedText()};
  }
  if (asksLength)
    values = {join(values).isKnown() ? TracedText(std::to_string(isList ? values.size() : values[0].size()))
                                     : unknown(expression.origin())};
  const TracedText edit = expression.substr(expression.size() - rest.size());
  const bool isMissing = rest.consume_front(":") ? join(values).empty() : !found;
  const char operation = rest.empty() ? '\0' : rest.front();
  const TracedText operand = expression.substr(expression.size() - rest.size() + 1);
  if (operation == '=' && isMissing)
    set(name, values = {expandText(operand)});
  else if ((operation == '-' && isMissing) || (operation == '+' && !isMissing))
    return fields.addValue(expandText(operand), isQuoted);
  else if (operation == '?' && isMissing)
    values = {anyOtherValue()};
  else if (!edit.empty() && !llvm::StringRef("-=+?").contains(operation))
    for (TracedText &value : values)
      value = edited(value, edit);
  if (isList && expression.str().find('*') == std::string::npos)
    fields.addList(values, isQuoted);
  else
    fields.addValue(join(values), isQuoted);
}

/// ${value#pattern}, ${value/from/to}, ${value:start:length} and their kin.
TracedText Interpreter::edited(const TracedText &value, const TracedText &edit) {
  const char operation = edit.str()[0];
  const bool isDoubled = edit.str()[1] == operation;
  const TracedText operand = edit.substr(isDoubled ? 2 : 1);
  if (!value.isKnown())
    return value;
  if ((operation == '#' || operation == '%') && value.size() <= kLongestMatchedValue)
    return withoutAffix(value, expandText(operand).str(), operation == '#', isDoubled);
  if ((operation == '^' || operation == ',') && isDoubled)
    return TracedText(operation == '^' ? llvm::StringRef(value.str()).upper() : llvm::StringRef(value.str()).lower(),
                      value.origin());
  Words parts = splitFields(operand, operation);
  parts.resize(2);
  if (const TracedText from = expandText(parts[0]); operation == '/' && !hasWildcard(from.str())) {
    const size_t end =
        isDoubled ? std::string::npos : std::min(value.str().find(from.str()), value.size()) + from.size();
    return replaceAll(value.substr(0, end), from.str(), expandText(parts[1])) + value.substr(end);
  }
  size_t start = 0, length = std::string::npos;
  if (operation == ':' && llvm::to_integer(calculate(parts[0]).str(), start, 10) &&
      (parts[1].empty() || llvm::to_integer(calculate(parts[1]).str(), length, 10)))
    return value.substr(start, length);
  return unknown(edit.origin());
}

TracedText Interpreter::substitute(const TracedText &script) {
  const TracedText output = answer(script).output;
  return output.substr(0, output.str().find_last_not_of('\n') + 1);
}

TracedText Interpreter::calculate(const TracedText &expression) {
  const TracedText text = expandText(expression);
  llvm::StringRef rest = llvm::StringRef(text.str()).trim();
  const std::string name = rest.trim("+-").take_while(isNameCharacter).str();
  const llvm::StringRef operation = rest.drop_front(name.size()).ltrim();
  std::string formula = rest.str();
  if (rest.contains("++") || rest.ends_with("--"))
    formula = name + (rest.contains("++") ? "+1" : "-1");
  else if (operation.starts_with("+=") || operation.starts_with("-="))
    formula = name + operation[0] + "(" + operation.drop_front(2).str() + ")";
  else if (operation.starts_with("=") && !operation.starts_with("=="))
    formula = operation.drop_front().str();
  const std::optional<double> number = evaluateArithmetic(formula, [&](std::string_view variableName) {
    const TracedText value = variable(std::string(variableName)).value_or(TracedText());
    return value.empty() ? 0 : evaluateArithmetic(value.str());
  });
  TracedText result = number ? TracedText(formatNumber(*number), text.origin()) : unknown(expression.origin());
  if (formula != rest)
    set(name, {result});
  return result;
}

} // namespace culift::shell
