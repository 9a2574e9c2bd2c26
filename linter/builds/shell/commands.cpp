#include "builds/command/programs.h"
#include "builds/shell/build_tools.h"
#include "builds/shell/interpreter.h"
#include "builds/shell/tools.h"

#include <array>
#include <fstream>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::shell {

using llvm::SaveAndRestore;

namespace {

constexpr size_t kLargestSubscript = 10'000;

bool isShell(std::string_view program) { return isOneOf(programName(program), {"sh", "bash", "dash", "ksh", "zsh"}); }

std::string assignedName(std::string_view word) { return std::string(word.substr(0, word.find_first_of("[+="))); }

} // namespace

bool isShellScript(const Files &files, Path file) {
  if (isOneOf(file.extension(), {".sh", ".bash", ".sbatch", ".slurm", ".pbs"}))
    return files.isFile(file);
  if (!file.extension().empty() || !files.isFile(file))
    return false;
  // Only the first line is read, since a file without an extension is as likely a large program.
  std::array<char, 64> start = {};
  std::ifstream(file.str(), std::ios::binary).getline(start.data(), start.size());
  const Words words = splitAt(TracedText(start.data()));
  return llvm::StringRef(start.data()).starts_with("#!") &&
         llvm::any_of(words, [](const TracedText &word) { return isShell(word.str()); });
}

void Interpreter::set(const std::string &name, Words elements) {
  size_t size = elements.size();
  for (const TracedText &element : elements) {
    size += element.size();
    commands_ += element.pieces().size() >> 6;
  }
  commands_ += size >> 10;
  state_.variables[name].elements = size <= kLongestValue ? std::move(elements) : Words{unknown(elements[0].origin())};
}

void Interpreter::hide(const std::string &name, Hidden &hidden) const {
  const auto found = state_.variables.find(name);
  hidden.try_emplace(name, found == state_.variables.end() ? std::nullopt : std::optional(found->second));
}

void Interpreter::restore(Hidden hidden) {
  for (auto &[name, variable] : hidden) {
    state_.variables.erase(name);
    if (variable)
      state_.variables.emplace(name, std::move(*variable));
  }
}

void Interpreter::assign(const TracedText &word) {
  const size_t prefix = assignmentPrefix(word.str());
  const std::string name = assignedName(word.str());
  const bool appends = word.str()[prefix - 2] == '+', isElement = word.str()[name.size()] == '[';
  Words elements = appends || isElement ? elementsOf(name).value_or(Words()) : Words();
  if (word.str()[prefix] == '(') {
    const Script list = parseScript(TracedText("true ") + word.substr(prefix + 1, word.size() - prefix - 2));
    for (const Node &line : list.body.children)
      llvm::append_range(
          elements,
          expandWords(
              std::span(line.words).subspan(&line == list.body.children.data() && !line.words.empty() ? 1 : 0)));
  } else {
    size_t index = 0;
    const TracedText subscript = word.substr(name.size() + 1, word.str().find(']') - name.size() - 1);
    if (isElement && (!llvm::to_integer(calculate(subscript).str(), index, 10) || index > kLargestSubscript))
      return set(name, {unknown(word.origin())});
    elements.resize(std::max(elements.size(), index + 1));
    elements[index] = (appends ? elements[index] : TracedText()) + expandText(word.substr(prefix));
  }
  set(name, std::move(elements));
}

Interpreter::Status Interpreter::simple(const Node &node) {
  const auto program =
      llvm::find_if(node.words, [](const TracedText &word) { return assignmentPrefix(word.str()) == 0; });
  const std::span<const TracedText> settings(node.words.begin(), program), written(program, node.words.end());
  if (written.empty()) {
    const bool substitutes = join(settings).str().find("$?") == std::string::npos;
    status_ = substitutes ? Status() : status_;
    for (const TracedText &word : settings)
      assign(word);
    return substitutes ? status_ : Status();
  }
  if (isOneOf(written[0].str(), {"export", "local", "declare", "typeset", "readonly"}))
    return declare(node);
  if (isOneOf(written[0].str(), {"test", "[", "[["}))
    findSwitches(node);
  Words words;
  for (const TracedText &word : settings)
    words.push_back(word.substr(0, assignmentPrefix(word.str())) +
                    expandText(word.substr(assignmentPrefix(word.str()))));
  if (written[0].str() == "[[")
    for (const TracedText &word : written)
      words.push_back(!words.empty() && words.back().str() == "=~" && word.str().find_first_of("\"'$") != 0
                          ? word
                          : expandText(word));
  else
    llvm::append_range(words, expandWords(written, /*keepsObjectPatterns=*/!isAsking_));
  return dispatch(words, node.span);
}

Interpreter::Status Interpreter::dispatch(const Words &words, Span origin) {
  if (words.empty())
    return {};
  if (observer_ && !isAsking_)
    observer_(words, isInDoubt_ || mayHaveLeft_ || mayFail_ || isTesting_);
  const bool isLookup = words[0].str() == "command" && words.size() > 1 && words[1].str().starts_with('-');
  const size_t first = isLookup ? 0 : findProgramWord(words);
  if (first > 0) {
    Hidden hidden;
    for (const TracedText &word : std::span(words).first(first)) {
      if (!isEnvironmentSetting(word.str()))
        continue;
      hide(assignedName(word.str()), hidden);
      state_.variables[assignedName(word.str())] = {{word.substr(word.str().find('=') + 1)}, true};
    }
    const Status status = dispatch(Words(words.begin() + first, words.end()), origin);
    restore(std::move(hidden));
    return status;
  }
  if (const auto function = state_.functions.find(words[0].str()); function != state_.functions.end())
    return callFunction(*function->second, words);
  if (const std::optional<Status> status = builtin(words, origin))
    return *status;
  if (const std::optional<Status> status = nestedShell(words))
    return *status;
  return program(words, origin);
}

std::optional<Interpreter::Status> Interpreter::builtin(const Words &words, Span origin) {
  const std::string &name = words[0].str();
  const std::span<const TracedText> arguments = std::span(words).subspan(1);
  if (isOneOf(name, {"cd", "pushd", "popd"}))
    return changeFolder(words);
  if (isOneOf(name, {"exit", "return", "break", "continue"}))
    return leave(words);
  if (name == "read")
    return read(words, origin);
  if (name == "eval")
    return runText(join(arguments));
  if ((name == "." || name == "source") && !arguments.empty())
    return script(state_.directory / arguments[0].str(), arguments, /*isSourced=*/true);
  if (name == "getopts")
    return Status{1};
  if (name == "module" || name == "ml") {
    loadModules(arguments);
  } else if (name == "let") {
    for (const TracedText &expression : arguments)
      calculate(expression);
  } else if (name == "unset") {
    for (const TracedText &variable : arguments)
      state_.variables[variable.str()] = {};
  } else if (name == "shift") {
    size_t count = 1;
    llvm::to_integer(join(arguments).str(), count, 10);
    state_.arguments.erase(state_.arguments.begin() + 1,
                           state_.arguments.begin() + 1 + std::min(count, state_.arguments.size() - 1));
  } else if (name == "set" && !arguments.empty() &&
             (arguments[0].str() == "--" || arguments[0].str().find_first_of("-+") != 0)) {
    state_.arguments.resize(1);
    llvm::append_range(state_.arguments, arguments.subspan(arguments[0].str() == "--" ? 1 : 0));
  } else if (!isOneOf(name, {"set", "trap", "shopt", "umask", "wait"})) {
    return std::nullopt;
  }
  return Status();
}

/// A cluster's `module load cuda/11.2` puts that toolkit first on PATH. Its name stands in for its folder.
void Interpreter::loadModules(std::span<const TracedText> words) {
  if (words.empty() || isOneOf(words[0].str(), {"unload", "rm", "del", "avail", "show", "spider", "use"}))
    return;
  for (const TracedText &word : words)
    if (llvm::StringRef(word.str()).starts_with_insensitive("cuda"))
      set("PATH", {TracedText("/") + word + TracedText("/bin:") + variable("PATH").value_or(TracedText())});
}

Interpreter::Status Interpreter::declare(const Node &node) {
  const auto keyword =
      llvm::find_if(node.words, [](const TracedText &word) { return assignmentPrefix(word.str()) == 0; });
  std::string flags;
  for (const TracedText &word : std::span(keyword + 1, node.words.end())) {
    if (word.str().starts_with('-')) {
      flags += word.str();
      continue;
    }
    const bool assigns = assignmentPrefix(word.str()) > 0;
    const TracedText text = assigns ? word : expandText(word);
    const std::string name = assignedName(text.str());
    const bool isLocal = keyword->str() == "local" && !hiddenByLocals_.empty();
    if (isLocal)
      hide(name, hiddenByLocals_.back());
    if (assigns)
      assign(word);
    else if (name.size() < text.size())
      set(name, {text.substr(name.size() + 1)});
    else
      set(name, isLocal ? Words() : elementsOf(name).value_or(Words()));
    state_.variables[name].isExported |= keyword->str() == "export" || flags.find('x') != std::string::npos;
    // Arrays with keys are not modelled.
    if (flags.find('A') != std::string::npos)
      pinned_[name] = unknown(word.origin());
  }
  return {};
}

Interpreter::Status Interpreter::leave(const Words &words) {
  const std::string &name = words[0].str();
  Status status = status_;
  if (int code = 0; words.size() > 1)
    status = {llvm::to_integer(words[1].str(), code, 10) ? std::optional(code) : std::nullopt};
  // A script that gives up for want of an argument or a setting builds once it has them.
  if (name != "exit" || isAsking_ || isSpeculative_ || status.code == 0)
    flow_ = name == "exit"     ? Flow::Exit
            : name == "return" ? Flow::Return
            : name == "break"  ? Flow::Break
                               : Flow::Continue;
  return name == "break" || name == "continue" ? Status() : status;
}

/// A folder that is missing may be one that the script has made.
Interpreter::Status Interpreter::changeFolder(const Words &words) {
  const Path before = state_.directory;
  const bool returns = words[0].str() == "popd" || words.back().str() == "-";
  if (returns && !state_.pushedFolders.empty()) {
    state_.directory = state_.pushedFolders.back();
    state_.pushedFolders.pop_back();
    return {};
  }
  if (words.size() > 1 && words.back().isKnown())
    state_.directory = before / words.back().str();
  if (words[0].str() == "pushd" || state_.pushedFolders.empty())
    state_.pushedFolders.push_back(before);
  return {words.back().isKnown() || !isAsking_ ? std::optional(0) : std::nullopt};
}

Interpreter::Status Interpreter::read(const Words &words, Span origin) {
  const std::optional<ToolOptions> options = ToolOptions::parse(std::span(words).subspan(1), "rsp:");
  const bool isKnown = options && input_.isKnown();
  if (isKnown && input_.empty())
    return {1};
  const size_t end = std::min(input_.str().find('\n'), input_.size());
  const Words fields = splitAt(input_.substr(0, end), variable("IFS").value_or(TracedText(kBlanks)).str());
  const Words names = options ? options->operands : Words{words.back()};
  for (size_t index = 0; index < names.size(); ++index) {
    const auto rest = std::span(fields).subspan(std::min(index, fields.size()));
    set(names[index].str(), {!isKnown                                    ? unknown(origin)
                             : index + 1 == names.size() || rest.empty() ? join(rest)
                                                                         : rest[0]});
  }
  if (isKnown)
    input_ = input_.substr(end + 1);
  return {isKnown ? std::optional(0) : std::nullopt};
}

Interpreter::Status Interpreter::callFunction(const Node &body, const Words &words) {
  Words arguments = words;
  arguments[0] = state_.arguments[0];
  const SaveAndRestore outer(state_.arguments, std::move(arguments));
  hiddenByLocals_.emplace_back();
  const Status status = execute(body);
  restore(std::move(hiddenByLocals_.back()));
  hiddenByLocals_.pop_back();
  flow_ = flow_ == Flow::Exit ? flow_ : Flow::Normal;
  return std::exchange(mayHaveLeft_, false) ? Status{std::nullopt} : status;
}

Interpreter::Status Interpreter::script(Path file, std::span<const TracedText> words, bool isSourced) {
  // What Autoconf and Libtool generate is long, and compiles only probes.
  const bool isGenerated =
      isOneOf(file.name(), {"configure", "config.status", "config.guess", "libtool", "ltmain.sh"}) &&
      llvm::StringRef(context_.files.text(file)).contains("Free Software Foundation");
  if (isGenerated || isOfSystem(context_, file) || !context_.files.isFile(file)) {
    output_ += unknown(words[0].origin());
    return {0, true};
  }
  const bool isTop = depth_ == 0;
  record_.scripts.insert(file);
  const auto body = [&] {
    const TracedText text = writtenLines(context_.files.text(file), file);
    commands_ += text.size() >> 6;
    if (!isSourced)
      std::erase_if(state_.variables, [](const auto &each) { return !each.second.isExported; });
    const SaveAndRestore arguments(state_.arguments);
    if (!isSourced || isTop || words.size() > 1)
      state_.arguments.assign(words.begin(), words.end());
    const SaveAndRestore source(state_.file, file);
    // A wrapper sorts each argument through a long `case`, and an unknown one would leave nothing known.
    const auto isUnknown = [](const TracedText &word) { return !word.isKnown(); };
    const bool hidesWords = !isSourced && file.name().find("nvcc") != std::string_view::npos &&
                            std::erase_if(state_.arguments, isUnknown) > 0;
    const size_t callsBefore = record_.calls.size();
    const Status status = runText(text);
    for (Call &call : llvm::drop_begin(record_.calls, callsBefore))
      if (hidesWords)
        call.words.push_back(unknown(words[0].origin()));
    return status;
  };
  const Status status = isSourced ? body() : subshell(body);
  flow_ = flow_ == Flow::Return ? Flow::Normal : flow_;
  return status;
}

std::optional<Interpreter::Status> Interpreter::nestedShell(std::span<const TracedText> words) {
  if (!isShell(words[0].str())) {
    const bool isPath = words[0].str().find('/') != std::string::npos && programName(words[0].str()) != "nvcc";
    const Path file = isPath ? state_.directory / words[0].str() : Path();
    if (!isPath || isOfSystem(context_, file) || !isShellScript(context_.files, file))
      return std::nullopt;
    return script(file, words, /*isSourced=*/false);
  }
  bool isInline = false;
  for (words = words.subspan(1); !words.empty() && words[0].str().starts_with('-');) {
    const std::string &option = words[0].str();
    isInline |= option.ends_with('c') && !option.starts_with("--");
    words = words.subspan(option.ends_with('o') && words.size() > 1 ? 2 : 1);
  }
  if (words.empty())
    return std::nullopt;
  if (isInline)
    return subshell([&] { return runText(words[0]); });
  return script(state_.directory / words[0].str(), words, /*isSourced=*/false);
}

Interpreter::Status Interpreter::program(std::span<const TracedText> words, Span origin) {
  const std::string_view name = programName(words[0].str());
  const Tool tool = findTool(name);
  const ToolResult result = tool ? tool({context_, state_.directory, name, words.subspan(1), input_}) : std::nullopt;
  const bool isProbe = isAsking_ || (isTesting_ && isSilenced_) || (mayFail_ && result && result->status != 0);
  const bool isMake = name == "make" || name == "gmake";
  const bool builds = !isProbe && (isMake || driverOf(words) || isInnerTool(words.front().str()));
  if (builds)
    noteCall(words, origin, isMake);
  const auto exported = [&](const std::string &variableName) {
    return isExported(variableName) ? variable(variableName).value_or(TracedText()) : TracedText();
  };
  if (const Words behind = isProbe ? Words() : nvccCommandBehind(words, exported); !behind.empty())
    noteCall(behind, origin, /*isMake=*/false);
  output_ += result ? result->text : unknown(words[0].origin() ? words[0].origin() : origin);
  if (result && (!builds || result->status == 0))
    return {result->status};
  if (builds)
    return {0, !isTesting_};
  return (tool && name != "sed" && name != "cat") || isProbe ? Status{std::nullopt} : Status{0, true};
}

bool Interpreter::isExported(const std::string &name) const {
  const auto found = state_.variables.find(name);
  return inherited_.contains(name) || (found != state_.variables.end() && found->second.isExported);
}

void Interpreter::noteCall(std::span<const TracedText> words, Span origin, bool isMake) {
  Call call{.directory = state_.directory, .origin = origin, .isSpeculative = isSpeculative_, .isMake = isMake};
  if (isMake)
    call.environment = inherited_;
  for (const auto &[name, value] : state_.variables)
    if (isMake && isExported(name))
      call.environment[name] = variable(name).value_or(TracedText());
  for (const std::string name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"})
    if (!isMake && isExported(name))
      call.words.push_back(TracedText(name + "=") + variable(name).value_or(TracedText()));
  if (const TracedText path = variable("PATH").value_or(TracedText()); words[0].str() == "nvcc" && path.origin())
    call.words.push_back(TracedText("PATH=") + path);
  llvm::append_range(call.words, words);
  record_.calls.push_back(std::move(call));
}

} // namespace culift::shell
