#include "builds/shell/arithmetic.h"
#include "builds/shell/pattern.h"
#include "builds/shell/tools.h"

#include <cmath>
#include <cstdlib>

#include <llvm/ADT/StringExtras.h>

namespace culift::shell {

namespace {

constexpr int kDeepestProgram = 32;
constexpr size_t kMostWork = size_t{1} << 22;

double numberIn(const TracedText &value) { return std::strtod(value.str().c_str(), nullptr); }
bool isNumber(const TracedText &value) {
  double number = 0;
  return !value.empty() && llvm::to_float(value.str(), number);
}
bool isTrue(const TracedText &value) { return isNumber(value) ? numberIn(value) != 0 : !value.empty(); }
TracedText truthValue(bool holds) { return TracedText(holds ? "1" : "0"); }
TracedText number(double value, Span cause = {}) { return TracedText(formatNumber(value), cause); }
size_t indexIn(const TracedText &value) {
  const double index = numberIn(value);
  return index >= 0 && index <= kLongestValue ? static_cast<size_t>(index) : kLongestValue;
}

/// The one-line programs of build files: patterns, print, printf, if, assignments and the string functions. It runs
/// straight from the text, which it reads once for each line of input.
class Awk {
public:
  Awk(const TracedText &program, std::map<std::string, TracedText> variables)
      : program_(program), variables_(std::move(variables)) {}

  ToolResult run(const std::optional<Words> &input) {
    pass("BEGIN");
    const Words lines = input.value_or(Words());
    isValid_ &= input || !readsInput_;
    isValid_ &= lines.size() * program_.size() <= kMostWork;
    for (size_t index = 0; index < lines.size() && isValid_ && !hasExited_; ++index) {
      variables_["NR"] = number(static_cast<double>(index + 1));
      setRecord(lines[index]);
      pass("");
    }
    hasExited_ = false;
    pass("END");
    return isValid_ ? ToolResult(output_) : std::nullopt;
  }

private:
  TracedText invalid() {
    isValid_ = false;
    rest_ = "";
    return {};
  }

  bool isNext(llvm::StringRef token) { return (rest_ = rest_.ltrim(" \t")).starts_with(token); }
  bool accept(llvm::StringRef token) { return isNext(token) && rest_.consume_front(token); }
  void expect(llvm::StringRef token) {
    if (!accept(token))
      invalid();
  }
  llvm::StringRef nextName() {
    return (rest_ = rest_.ltrim(" \t")).take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
  }
  bool acceptName(llvm::StringRef name) { return nextName() == name && accept(name); }
  bool isLive() const { return isReached_ && !hasExited_; }

  Words split(const TracedText &text, const std::string &separator) {
    if (separator == " " || text.empty())
      return splitAt(text);
    if (separator.size() == 1)
      return splitFields(text, separator[0]);
    const std::optional<Pattern> pattern = compile(separator);
    return splitFields(pattern ? pattern->replace(text, TracedText("\n"), 0).value_or(text) : text, '\n');
  }

  std::optional<Pattern> compile(std::string_view text) {
    std::optional<Pattern> pattern = Pattern::compile(text, Pattern::Dialect::Extended);
    if (!pattern)
      invalid();
    return pattern;
  }

  void setRecord(const TracedText &line) {
    variables_["$0"] = line;
    setElements("$", "", split(line, variables_["FS"].str()));
  }

  size_t setElements(const std::string &open, const std::string &close, const Words &parts) {
    std::erase_if(variables_, [&](const auto &each) { return each.first.starts_with(open) && each.first != "$0"; });
    for (size_t index = 0; index < parts.size(); ++index)
      variables_[open + std::to_string(index + 1) + close] = parts[index];
    if (open == "$")
      variables_["NF"] = number(static_cast<double>(parts.size()));
    return parts.size();
  }

  void assign(const std::string &name, const TracedText &value) {
    if (value.size() > kLongestValue)
      invalid();
    else if (isLive() && name == "$0")
      setRecord(value);
    else if (isLive())
      variables_[name] = value;
  }

  void pass(llvm::StringRef phase) {
    for (rest_ = program_.str(); isValid_ && !(rest_ = rest_.ltrim("; \t\n")).empty();) {
      const llvm::StringRef own = acceptName("BEGIN") ? "BEGIN" : acceptName("END") ? "END" : "";
      isReached_ = own == phase;
      readsInput_ |= own != "BEGIN";
      if (own.empty() && !isNext("{"))
        isReached_ &= isTrue(expression());
      if (isNext("{"))
        statement();
      else if (isLive())
        output_.text += outputLines(Words{variables_["$0"]}).text;
    }
  }

  void statement() {
    if (++depth_ > kDeepestProgram) {
      invalid();
    } else if (accept("{")) {
      while (!(rest_ = rest_.ltrim("; \t\n")).empty() && !isNext("}"))
        statement();
      expect("}");
    } else if (acceptName("if")) {
      conditional();
    } else if (nextName() == "print" || nextName() == "printf") {
      print();
    } else if (acceptName("exit")) {
      const TracedText status = startsOperand() ? expression() : TracedText();
      output_.status = isLive() ? static_cast<int>(indexIn(status)) : output_.status;
      hasExited_ |= isReached_;
    } else {
      expression();
    }
    --depth_;
  }

  void conditional() {
    const bool wasReached = isReached_, holds = isTrue(operand());
    isReached_ = wasReached && holds;
    statement();
    accept(";");
    isReached_ = wasReached && !holds;
    if (acceptName("else"))
      statement();
    isReached_ = wasReached;
  }

  void print() {
    const bool isFormatted = acceptName("printf") || !accept("print");
    const bool isBracketed = isFormatted && accept("(");
    Words values = startsOperand() ? list() : Words{variables_["$0"]};
    if (isBracketed)
      expect(")");
    if (isLive())
      output_.text += isFormatted ? formatLikePrintf(values[0], std::span(values).subspan(1))
                                  : join(values, variables_["OFS"].str()) + variables_["ORS"];
  }

  Words list() {
    Words values = {expression()};
    while (accept(","))
      values.push_back(expression());
    return values;
  }

  TracedText expression() {
    TracedText value = ++depth_ > kDeepestProgram ? invalid() : comparison();
    while (isNext("&&") || isNext("||")) {
      const bool needsBoth = accept("&&") || !accept("||");
      const bool next = isTrue(comparison());
      value = truthValue(needsBoth ? isTrue(value) && next : isTrue(value) || next);
    }
    if (accept("?")) {
      const TracedText first = expression();
      expect(":");
      const TracedText second = expression();
      value = isTrue(value) ? first : second;
    }
    --depth_;
    return value;
  }

  TracedText comparison() {
    TracedText left = concatenation();
    if (isNext("~") || isNext("!~")) {
      const bool wanted = !accept("!");
      accept("~");
      const std::optional<Pattern> pattern = compile(patternOperand().str());
      return truthValue((pattern && pattern->find(left)) == wanted);
    }
    for (const std::string operation : {"==", "!=", "<=", ">=", "<", ">"}) {
      if (!accept(operation))
        continue;
      const TracedText right = concatenation();
      const double order =
          isNumber(left) && isNumber(right) ? numberIn(left) - numberIn(right) : left.str().compare(right.str());
      return truthValue(evaluateArithmetic((order < 0 ? "-1" : order > 0 ? "1" : "0") + operation + "0") == 1);
    }
    return left;
  }

  bool startsOperand() {
    return (!nextName().empty() && nextName() != "else") || isNext("$") || isNext("\"") || isNext("(") ||
           (isNext("!") && !isNext("!=") && !isNext("!~"));
  }

  TracedText concatenation() {
    TracedText value = sum();
    while (startsOperand())
      value += sum();
    return value;
  }

  TracedText sum() {
    TracedText value = product();
    while (isNext("+") || isNext("-")) {
      const double sign = accept("+") || !accept("-") ? 1 : -1;
      value = number(numberIn(value) + sign * numberIn(product()), value.origin());
    }
    return value;
  }

  TracedText product() {
    TracedText value = operand();
    while (isNext("*") || isNext("/") || isNext("%")) {
      const char operation = std::exchange(rest_, rest_.drop_front()).front();
      const double a = numberIn(value), b = numberIn(operand());
      value = number(operation == '*'   ? a * b
                     : b == 0           ? 0
                     : operation == '/' ? a / b
                                        : std::fmod(a, b),
                     value.origin());
    }
    return value;
  }

  TracedText delimited(char delimiter) {
    size_t at = 0;
    while (at < rest_.size() && rest_[at] != delimiter)
      at += rest_[at] == '\\' ? 2 : 1;
    if (at >= rest_.size())
      return invalid();
    const size_t start = program_.size() - std::exchange(rest_, rest_.drop_front(at + 1)).size();
    return program_.substr(start, at);
  }

  TracedText patternOperand() { return accept("/") ? delimited('/') : operand(); }

  /// The name under which a variable, field or element is kept.
  std::string place() {
    if (accept("$"))
      return "$" + std::to_string(indexIn(operand(/*mayAssign=*/false)));
    std::string name = nextName().str();
    if (name.empty() ||
        llvm::is_contained<llvm::StringRef>({"for", "while", "do", "getline", "next", "function", "in"}, name))
      invalid();
    accept(name);
    if (rest_.consume_front("[")) {
      name += "[" + expression().str() + "]";
      expect("]");
    }
    return name;
  }

  TracedText operand(bool mayAssign = true) {
    TracedText value = ++depth_ > kDeepestProgram ? invalid() : bareOperand(mayAssign);
    --depth_;
    return value;
  }

  TracedText bareOperand(bool mayAssign) {
    if (accept("\""))
      return unescape(delimited('"'));
    if (accept("!"))
      return truthValue(!isTrue(operand()));
    if (isNext("/")) {
      const std::optional<Pattern> pattern = compile(patternOperand().str());
      return truthValue(pattern && pattern->find(variables_["$0"]));
    }
    if (accept("(")) {
      TracedText value = expression();
      expect(")");
      return value;
    }
    if (const llvm::StringRef digits = rest_.take_while([](char c) { return llvm::isDigit(c) || c == '.'; });
        !digits.empty())
      return accept(digits) ? TracedText(digits) : invalid();
    const std::string name = place();
    if (!name.starts_with('$') && rest_.consume_front("(")) {
      TracedText value = function(name);
      expect(")");
      return value;
    }
    if (mayAssign && !isNext("==") && accept("="))
      assign(name, expression());
    return variables_[name];
  }

  TracedText replace(bool isGlobal) {
    const std::optional<Pattern> pattern = compile(patternOperand().str());
    expect(",");
    const TracedText replacement = expression();
    const std::string name = accept(",") ? place() : "$0";
    const auto replaced = pattern ? pattern->replace(variables_[name], replacement, isGlobal ? 0 : 1) : std::nullopt;
    if (replaced)
      assign(name, *replaced);
    return truthValue(replaced.has_value());
  }

  TracedText function(const std::string &name) {
    if (name == "sub" || name == "gsub")
      return replace(name == "gsub");
    const TracedText first = expression();
    if (name == "split" && accept(",")) {
      const std::string array = place();
      const Words parts = split(first, (accept(",") ? patternOperand() : variables_["FS"]).str());
      return number(static_cast<double>(isLive() ? setElements(array + "[", "]", parts) : 0));
    }
    if (name == "substr" && accept(",")) {
      const Words bounds = list();
      return first.substr(std::max<size_t>(indexIn(bounds[0]), 1) - 1,
                          bounds.size() > 1 ? indexIn(bounds[1]) : std::string::npos);
    }
    if (name == "tolower" || name == "toupper")
      return TracedText(name == "tolower" ? llvm::StringRef(first.str()).lower() : llvm::StringRef(first.str()).upper(),
                        first.origin());
    if (name == "int" || name == "length")
      return number(name == "int" ? std::trunc(numberIn(first)) : static_cast<double>(first.size()), first.origin());
    return invalid();
  }

  const TracedText &program_;
  std::map<std::string, TracedText> variables_;
  llvm::StringRef rest_;
  ToolOutput output_;
  int depth_ = 0;
  bool isValid_ = true, isReached_ = false, hasExited_ = false, readsInput_ = false;
};

} // namespace

ToolResult runAwk(const ToolCall &call) {
  std::optional<ToolOptions> options = ToolOptions::parse(call.arguments, "F:v:");
  if (!options || options->operands.empty())
    return std::nullopt;
  std::map<std::string, TracedText> variables = {
      {"FS", unescape(TracedText(options->value('F', " ")))}, {"OFS", TracedText(" ")}, {"ORS", TracedText("\n")}};
  for (const TracedText &setting : options->values['v'])
    variables[setting.str().substr(0, setting.str().find('='))] = setting.substr(setting.str().find('=') + 1);
  const std::optional<Words> lines = inputLines(call, std::span(options->operands).subspan(1));
  return Awk(options->operands[0], std::move(variables)).run(lines);
}

} // namespace culift::shell
