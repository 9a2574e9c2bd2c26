#include "builds/autoconf/configure_script.h"

#include "builds/target_machine.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::autoconf {

namespace {

constexpr unsigned kDeepestMacro = 50;
constexpr size_t kMostExpandedBytes = size_t{8} << 20;

/// The macros that only stand for shell text, in which $1 and so on are their arguments.
const llvm::StringMap<std::string_view> kShellMacros = {
    {"AC_MSG_ERROR", "exit 1"},
    {"AC_MSG_FAILURE", "exit 1"},
    {"AC_REQUIRE", "$1"},
    {"AC_CHECK_FILE", ":\n$2"},
    {"AC_CHECK_HEADER", ":\n$2"},
    {"AC_CHECK_HEADERS", ":\n$2"},
    {"AC_CHECK_LIB", "if unknown-check; then :\n$3\nelse :\n$4\nfi"},
    {"AC_COMPILE_IFELSE", "if unknown-check; then :\n$2\nelse :\n$3\nfi"},
    {"AC_LINK_IFELSE", "if unknown-check; then :\n$2\nelse :\n$3\nfi"},
    {"AC_RUN_IFELSE", "if unknown-check; then :\n$2\nelse :\n$3\nfi"},
    {"AC_CACHE_CHECK", ":\n$3"},
    {"AC_CACHE_VAL", ":\n$2"},
    {"AC_CHECK_PROG", ": ${$1:=$3}"},
    {"AM_CONDITIONAL", "if $2; then $1_TRUE=; $1_FALSE='#'; else $1_TRUE='#'; $1_FALSE=; fi"},
    {"AM_COND_IF", "if test -z \"$$1_TRUE\"; then :\n$2\nelse :\n$3\nfi"},
    {"AS_VAR_APPEND", "$1=${$1}$2"},
    {"AS_VAR_SET", "$1=$2"},
    {"AS_VAR_IF", "if test \"x${$1}\" = x$2; then :\n$3\nelse :\n$4\nfi"},
    {"AS_VAR_SET_IF", "if test -n \"${$1}\"; then :\n$2\nelse :\n$3\nfi"},
    {"AS_ECHO", "echo $1"},
    {"AX_COMPARE_VERSION", "if test $(printf '%s\\n' \"$1\" | awk -F. '{print $(1)*1000+$(2)}') -$2 "
                           "$(printf '%s\\n' \"$3\" | awk -F. '{print $(1)*1000+$(2)}'); then :\n$4\nelse :\n$5\nfi"}};

bool isNameByte(char c) { return llvm::isAlnum(c) || c == '_'; }

bool isAutotoolsMacro(llvm::StringRef name) {
  return llvm::any_of(std::initializer_list<llvm::StringRef>{"AC_", "AM_", "AS_", "AX_", "AH_", "LT_", "PKG_", "m4_"},
                      [&](llvm::StringRef prefix) { return name.starts_with(prefix); });
}

/// The index of the bracket that closes the one at `open`, or the size of the text.
size_t closingQuote(std::string_view text, size_t open) {
  for (int depth = 0; open < text.size(); ++open) {
    depth += (text[open] == '[') - (text[open] == ']');
    if (depth == 0)
      break;
  }
  return open;
}

/// Reads the arguments that open at `at`, less one level of quotes, and moves past them.
Words takeArguments(const TracedText &text, size_t &at) {
  const std::string_view source = text.str();
  Words arguments(1);
  int depth = 0;
  for (++at; at < source.size() && (source[at] != ')' || depth > 0); ++at) {
    if (source[at] == '[') {
      const size_t close = closingQuote(source, at);
      arguments.back().appendPart(text, at + 1, close - at - 1);
      at = close;
    } else if (source[at] == ',' && depth == 0) {
      arguments.emplace_back();
    } else {
      depth += (source[at] == '(') - (source[at] == ')');
      arguments.back().appendPart(text, at, 1);
    }
  }
  at = std::min(at + 1, source.size());
  for (TracedText &argument : arguments)
    argument = trim(argument);
  return arguments;
}

TracedText withArguments(const TracedText &body, const Words &arguments) {
  const std::string_view source = body.str();
  TracedText result;
  size_t copied = 0;
  for (size_t at = 0; at + 1 < source.size() && result.size() < kMostExpandedBytes; ++at) {
    if (source[at] != '$' || source[at + 1] < '1' || source[at + 1] > '9')
      continue;
    result.appendPart(body, copied, at - copied);
    if (const size_t index = source[at + 1] - '1'; index < arguments.size())
      result += arguments[index];
    copied = ++at + 1;
  }
  result.appendPart(body, copied);
  return result;
}

std::set<std::string> checkResultsIn(llvm::StringRef shell) {
  std::set<std::string> names;
  for (const llvm::StringRef behind : llvm::drop_begin(llvm::split(shell, '$'))) {
    const llvm::StringRef name = behind.ltrim('{').take_while(isNameByte);
    if (name.starts_with_insensitive("have_") || name.starts_with("ac_cv_") || name.starts_with("ax_"))
      names.insert(name.str());
  }
  for (const llvm::StringRef part : llvm::split(shell, '=')) {
    const llvm::StringRef before = part.rtrim(':');
    names.erase(std::string(std::find_if_not(before.rbegin(), before.rend(), isNameByte).base(), before.end()));
  }
  return names;
}

class Expander {
public:
  TracedText expand(const TracedText &text) {
    const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
    expandedBytes_ += text.size() + 16;
    if (expandedBytes_ > kMostExpandedBytes || depth_ > kDeepestMacro) {
      isCutShort = true;
      return {};
    }
    const std::string_view source = text.str();
    TracedText result;
    for (size_t at = 0; at < source.size();) {
      const size_t lineEnd =
          source[at] == '#' || source[at] == 'd' ? std::min(source.find('\n', at), source.size()) : 0;
      const size_t start = at;
      if (source[at] == '[') {
        at = closingQuote(source, at) + 1;
        result.appendPart(text, start + 1, at - start - 2);
      } else if (!isNameByte(source[at])) {
        at = source[at] == '#' ? lineEnd : at + 1;
        if (source[start] != '\r')
          result.appendPart(text, start, at - start);
      } else {
        const llvm::StringRef name = llvm::StringRef(source).substr(at).take_while(isNameByte);
        at = name == "dnl" ? lineEnd : at + name.size();
        if (name != "dnl")
          result += isMacro(name, text, start) ? call(name, text, at) : text.substr(start, name.size());
      }
    }
    return result;
  }

  ConfigureScript script;
  bool isCutShort = false;

private:
  /// AM_CFLAGS and the like are variables where they are assigned or read.
  bool isMacro(llvm::StringRef name, const TracedText &text, size_t start) const {
    const bool isVariable =
        text.str()[start + name.size()] == '=' || (start > 0 && llvm::is_contained({'$', '{'}, text.str()[start - 1]));
    // One that is defined elsewhere is told by its capitals and its arguments.
    const llvm::StringRef rest = name.split('_').second;
    const bool isBuiltIn = llvm::is_contained(
        {"define", "undefine", "pushdef", "popdef", "esyscmd", "include", "sinclude", "ifdef", "ifelse", "divert"},
        name);
    const bool isForeign = (isBuiltIn || (!rest.empty() && rest == rest.upper())) &&
                           text.str()[start + name.size()] == '(' && text.str()[start + name.size() + 1] != ')';
    return defined_.contains(name) || isForeign || (isAutotoolsMacro(name) && !isVariable && !name.ends_with("FLAGS"));
  }

  TracedText call(llvm::StringRef name, const TracedText &text, size_t &at) {
    Words arguments = text.str()[at] == '(' ? takeArguments(text, at) : Words();
    if (const auto own = defined_.find(name); own != defined_.end())
      return expand(withArguments(own->second, arguments));
    if (name == "AS_IF" || name == "AS_CASE")
      return expand(name == "AS_IF" ? ifStatement(arguments) : caseStatement(arguments));
    arguments.resize(std::max<size_t>(arguments.size(), 4));
    if (name == "AC_CHECK_PROG")
      script.substituted.insert(arguments[0].str());
    if (const auto known = kShellMacros.find(name); known != kShellMacros.end())
      return expand(withArguments(TracedText(known->second), arguments));
    return expand(declaration(name, arguments));
  }

  static TracedText ifStatement(const Words &arguments) {
    TracedText text("if false; then :\n");
    for (size_t index = 0; index < arguments.size(); index += 2)
      text += index + 1 == arguments.size()
                  ? TracedText("else :\n") + arguments[index] + TracedText("\n")
                  : withArguments(TracedText("elif $1; then :\n$2\n"), {arguments[index], arguments[index + 1]});
    return text + TracedText("fi");
  }

  static TracedText caseStatement(const Words &arguments) {
    TracedText text = withArguments(TracedText("case $1 in\n"), arguments);
    for (size_t index = 1; index < arguments.size(); index += 2)
      text += withArguments(TracedText("$1) :\n$2\n;;\n"), index + 1 == arguments.size()
                                                               ? Words{TracedText("*"), arguments[index]}
                                                               : Words{arguments[index], arguments[index + 1]});
    return text + TracedText("esac");
  }

  TracedText option(const std::string &kind, const Words &arguments) {
    std::string variable = kind + "_" + arguments[0].str();
    std::ranges::replace_if(variable, std::not_fn(isNameByte), '_');
    const bool takesValue =
        llvm::StringRef(arguments[1].str()).split(arguments[0].str()).second.ltrim("[@<:").starts_with('=');
    const llvm::StringRef name = variable;
    if (takesValue && (name.ends_with("cuda") || name.contains("cuda_dir") || name.contains("cuda_path")))
      script.options.push_back({variable, TracedText(kToolkitFolder)});
    else if (kind == "enable" || !(takesValue || name.contains("arch") || name.contains("compute")))
      script.options.push_back({variable, TracedText("yes")});
    if (!takesValue)
      script.options.push_back({variable, TracedText("no")});
    return withArguments(
        TracedText(fmt::format("if test -n \"${0}\"; then {1}val=${0}\n$3\nelse :\n$4\nfi", variable, kind)),
        arguments);
  }

  /// The macros that tell something about the script, besides standing for shell text.
  TracedText declaration(llvm::StringRef name, const Words &arguments) {
    if (name == "AC_ARG_WITH" || name == "AC_ARG_ENABLE")
      return option(name == "AC_ARG_WITH" ? "with" : "enable", arguments);
    if (name == "AC_DEFUN" || name == "AC_DEFUN_ONCE" || name == "m4_define" || name == "define")
      defined_[arguments[0].str()] = arguments[1];
    if (name == "AC_CONFIG_FILES" || name == "AC_OUTPUT")
      for (const TracedText &output : splitAt(arguments[0], " \t\r\n\\"))
        script.outputs.push_back(output.str());
    const bool findsProgram =
        llvm::is_contained({"AC_PATH_PROG", "AC_PATH_PROGS", "AC_CHECK_PROGS", "AC_PATH_TOOL", "AC_CHECK_TOOL"}, name);
    if (findsProgram || name == "AC_SUBST" || name == "AC_ARG_VAR")
      script.substituted.insert(arguments[0].str());
    if (const Words programs = splitAt(arguments[1]); findsProgram && !programs.empty()) {
      const std::string folder = programs[0].str() == "nvcc" ? std::string(kToolkitFolder) + "/bin/" : "";
      return withArguments(TracedText(": ${$1:=" + folder + "$2}"), {arguments[0], programs[0]});
    }
    return name == "AC_SUBST" && !arguments[1].empty() ? withArguments(TracedText("$1=$2"), arguments)
                                                       : TracedText(":");
  }

  llvm::StringMap<TracedText> defined_;
  size_t expandedBytes_ = 0;
  unsigned depth_ = 0;
};

} // namespace

ConfigureScript expandConfigure(const Files &files, Path configure, const std::vector<Path> &macroFiles) {
  const auto textOf = [&](Path file) { return TracedText::written(files.text(file), file, 0); };
  Expander expander;
  for (const Path file : macroFiles)
    expander.expand(textOf(file));
  const TracedText shell = expander.expand(textOf(configure));
  for (Switch &option : expander.script.options)
    option.isUrgent = mentionsGpu(option.name);
  expander.script.shell = replaceAll(replaceAll(shell, "@<:@", TracedText("[")), "@:>@", TracedText("]"));
  expander.script.checkResults = checkResultsIn(expander.script.shell.str());
  if (expander.isCutShort)
    expander.script.gaps.push_back(
        {Span::whole(configure),
         fmt::format("macros nest more than {} deep or grow past {} MiB, so the rest is not read", kDeepestMacro,
                     kMostExpandedBytes >> 20)});
  return std::move(expander.script);
}

} // namespace culift::autoconf
