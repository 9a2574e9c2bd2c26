#include "builds/make/expander.h"
#include "builds/make/syntax.h"
#include "builds/make/text_functions.h"

#include <array>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::make {

namespace {

/// How many arguments a function takes at most. Nothing if there is none of that name.
std::optional<size_t> mostArguments(std::string_view name) {
  static const std::map<std::string_view, size_t> functions = {
      {"abspath", 1},  {"and", SIZE_MAX}, {"call", SIZE_MAX}, {"error", 1},     {"eval", 1},
      {"file", 2},     {"flavor", 1},     {"foreach", 3},     {"guile", 1},     {"if", 3},
      {"info", 1},     {"intcmp", 5},     {"let", 3},         {"or", SIZE_MAX}, {"origin", 1},
      {"realpath", 1}, {"shell", 1},      {"value", 1},       {"warning", 1},   {"wildcard", 1}};
  const auto found = functions.find(name);
  return found != functions.end() ? found->second : textFunctionArity(name);
}

} // namespace

std::string Expander::keyOf(std::string_view name, const TracedText &arguments) {
  std::string key(name);
  const auto add = [&](const TracedText &text) {
    size_t places = 0;
    for (const TracedText::Piece &piece : text.pieces())
      places = llvm::hash_combine(places, piece.length, std::hash<Path>()(piece.origin.file), piece.origin.offset);
    fmt::format_to(std::back_inserter(key), " {} {} {}", places, text.size(), text.str());
  };
  add(arguments);
  add(find(called_).value_or(Variable()).value);
  for (size_t index = 0; index < argumentCount_; ++index)
    add(find(std::to_string(index)).value_or(Variable()).value);
  return key;
}

/// Such functions as uppercase() take a table apart for each letter, in every configuration.
std::optional<TracedText> Expander::callFunction(std::string_view name, const TracedText &arguments, Span call) {
  constexpr size_t kLeastWork = 4096;
  if (const auto known = memo.calls.find(call); known != memo.calls.end())
    if (const auto answer = known->second.find(keyOf(name, arguments)); answer != known->second.end()) {
      work += answer->second.second;
      return answer->second.first;
    }
  const size_t usesBefore = outsideUses_ + machineQuestions, workBefore = work;
  std::optional<TracedText> result = callAfresh(name, arguments, call);
  if (result && outsideUses_ + machineQuestions == usesBefore && !isOverLimit_ && work - workBefore >= kLeastWork)
    memo.calls[call].try_emplace(keyOf(name, arguments), *result, work - workBefore);
  return result;
}

std::optional<TracedText> Expander::callAfresh(std::string_view name, const TracedText &arguments, Span call) {
  const std::optional<size_t> most = mostArguments(name);
  if (!most)
    return std::nullopt;
  Words words = splitArguments(arguments, *most);
  if (name == "and" || name == "or")
    return callAndOr(name == "and", words, call);
  if (name == "intcmp")
    return callIntcmp(words, call);
  if (*most != SIZE_MAX)
    words.resize(*most);
  if (name == "if")
    return callIf(words, call);
  if (name == "foreach")
    return callForeach(words);
  if (name == "let")
    return callLet(words);
  for (TracedText &word : words)
    word = expand(word);
  return isOverLimit_ ? TracedText() : callExpanded(name, words, call);
}

std::optional<TracedText> Expander::callExpanded(std::string_view name, const Words &arguments, Span call) {
  const TracedText &first = arguments[0];
  if (textFunctionArity(name)) {
    work += first.size() + arguments.back().size();
    return callTextFunction(name, arguments, call);
  }
  if (name == "call")
    return callVariable(arguments, call);
  ++outsideUses_;
  if (name == "shell")
    return runShell(first, call);
  if (name == "wildcard" || name == "realpath")
    return callWildcard(first, name == "realpath", call);
  if (name == "value" || name == "origin" || name == "flavor")
    return describeVariable(name, first.str());
  if (name == "abspath") {
    Words paths = splitAt(first);
    for (TracedText &path : paths)
      path = absolutePath(directory_, path);
    return join(paths);
  }
  if (name == "file" && first.str().starts_with('<'))
    return runShell(TracedText("cat ") + first.substr(1), call);
  if (name == "eval")
    listener_.evaluate(first);
  if (name == "error")
    listener_.stop(first, call);
  return name == "guile" ? TracedText::unknown(call) : TracedText();
}

TracedText Expander::callIf(const Words &arguments, Span call) {
  const auto decide = [&] { return isNonEmpty(expandTest(trim(arguments[0]))); };
  listener_.noteTest(arguments[0], decide);
  if (const std::optional<bool> holds = decide())
    return expand(arguments[*holds ? 1 : 2]);
  ++outsideUses_;
  TracedText first, second;
  listener_.eitherBranch(call, [&] { first = expand(arguments[1]); }, [&] { second = expand(arguments[2]); });
  return commonGround(first, second, call);
}

TracedText Expander::callAndOr(bool isAnd, const Words &arguments, Span call) {
  TracedText value;
  for (const TracedText &argument : arguments) {
    value = expandTest(trim(argument));
    const std::optional<bool> holds = isNonEmpty(value);
    if (!holds)
      return TracedText::unknown(call);
    if (*holds != isAnd)
      break;
  }
  return value;
}

TracedText Expander::callForeach(const Words &arguments) {
  const std::string name = trim(expand(arguments[0])).str();
  const Words words = splitAt(expand(arguments[1]));
  TracedText result;
  for (const TracedText &word : words) {
    result += &word == words.data() ? "" : " ";
    locals.emplace_back(name, word);
    expandInto(arguments[2], result);
    locals.pop_back();
    isOverLimit_ |= result.size() > kLongestValue;
    if (isOverLimit_)
      break;
  }
  return result;
}

TracedText Expander::callIntcmp(const Words &arguments, Span call) {
  const TracedText left = trim(expand(arguments[0]));
  long a = 0, b = 0;
  if (arguments.size() < 2 || !llvm::to_integer(left.str(), a, 10) ||
      !llvm::to_integer(trim(expand(arguments[1])).str(), b, 10))
    return TracedText::unknown(call);
  if (arguments.size() == 2)
    return a == b ? left : TracedText();
  const size_t chosen = a < b ? 2 : a == b || arguments.size() < 5 ? 3 : 4;
  return chosen < arguments.size() ? expand(arguments[chosen]) : TracedText();
}

TracedText Expander::callLet(const Words &arguments) {
  const Words names = splitAt(expand(arguments[0])), words = splitAt(expand(arguments[1]));
  for (size_t index = 0; index < names.size(); ++index) {
    const auto rest = std::span(words).subspan(std::min(index, words.size()));
    locals.emplace_back(names[index].str(), index + 1 == names.size() || rest.empty() ? join(rest) : rest[0]);
  }
  TracedText result = expand(arguments[2]);
  locals.resize(locals.size() - names.size());
  return result;
}

TracedText Expander::callVariable(const Words &arguments, Span call) {
  const TracedText name = trim(arguments[0]);
  if (const std::optional<size_t> arity = textFunctionArity(name.str()); arity && arguments.size() > *arity)
    return callTextFunction(name.str(), Words(arguments.begin() + 1, arguments.begin() + 1 + *arity), call);
  outsideUses_ += name.str() != called_ ? 1 : 0;
  const llvm::SaveAndRestore called(called_, name.str());
  const size_t outerLocals = locals.size();
  // The arguments of an outer call are hidden, and unlike a reference a call may recur.
  const llvm::SaveAndRestore count(argumentCount_, std::max(argumentCount_, arguments.size()));
  const llvm::SaveAndRestore expanding(expanding_, {});
  for (size_t index = 0; index < argumentCount_; ++index)
    locals.emplace_back(std::to_string(index), index < arguments.size() ? arguments[index] : TracedText());
  TracedText result;
  appendVariable(name.str(), call, result);
  --outsideUses_; // The function itself.
  locals.resize(outerLocals);
  return result;
}

TracedText Expander::callWildcard(const TracedText &patterns, bool isRealpath, Span call) {
  ++machineQuestions;
  Words paths;
  for (const TracedText &pattern : splitAt(patterns)) {
    work += 16 * kCostOfReference;
    for (const TracedText &path : glob(context_, directory_, pattern).value_or(Words{TracedText::unknown(call)}))
      paths.push_back(isRealpath ? absolutePath(directory_, path) : path);
  }
  return join(paths);
}

TracedText Expander::describeVariable(std::string_view function, const std::string &name) {
  constexpr std::array<std::string_view, 5> kOrigins = {"default", "environment", "file", "command line", "override"};
  const std::optional<Variable> variable = find(name);
  if (function == "value")
    return variable ? variable->value : TracedText();
  if (!variable)
    return TracedText("undefined");
  if (function == "origin")
    return TracedText(kOrigins[static_cast<size_t>(variable->origin)]);
  return TracedText(variable->isRecursive ? "recursive" : "simple");
}

} // namespace culift::make
