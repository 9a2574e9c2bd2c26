#include "builds/python/standard_library.h"

#include "builds/shell/pattern.h"
#include "builds/shell/query.h"
#include "builds/target_machine.h"

#include <cmath>

#include "builds/shell/build_tools.h"
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::python {

namespace {

using Kind = Value::Kind;

/// A package is a dictionary that has its folder under this key.
constexpr std::string_view kPackageKey = "__path__";

TracedText parentOf(const TracedText &path) {
  const size_t slash = path.str().rfind('/');
  if (!path.substr(slash + 1).isKnown())
    return path;
  return path.substr(0, slash == std::string::npos ? 0 : slash);
}

TracedText joinedPath(std::span<const Value> parts) {
  TracedText path;
  for (const Value &part : parts) {
    if (part.text.str().starts_with('/'))
      path = {};
    path += path.empty() || path.str().ends_with('/') ? "" : "/";
    path += part.toText();
  }
  return path;
}

} // namespace

Value StandardLibrary::lookUp(const std::string &name) {
  static const std::map<std::string_view, std::string_view> constants = {
      {"__name__", "__main__"}, {"sys.platform", "linux"}, {"os.name", "posix"}, {"os.sep", "/"},
      {"os.path.sep", "/"},     {"os.pathsep", ":"},       {"os.curdir", "."},   {"os.pardir", ".."}};
  const auto found = constants.find(name);
  return found == constants.end() ? Value::symbol(name) : Value::string(found->second);
}

/// Empty unless the module is one of the project's, beside or below the script.
Path StandardLibrary::moduleFile(llvm::StringRef name) const {
  Path base = name.consume_front(".") ? package_ : folder();
  while (name.consume_front("."))
    base = base / "..";
  const std::string relative = replaceAll(TracedText(name), ".", TracedText("/")).str();
  for (const Path file : {base / (relative + ".py"), base / relative / "__init__.py"})
    if (file != topFile() && context().files.isFile(file))
      return file;
  return {};
}

Value StandardLibrary::importModule(const std::string &name) {
  const bool isWhole = !moduleFile(name).empty();
  const auto [package, member] = llvm::StringRef(name).rsplit('.');
  const Path file = moduleFile(isWhole ? llvm::StringRef(name) : package.empty() ? "." : package);
  if (file.empty())
    return lookUp(name);

  const auto [entry, isNew] = modules_.try_emplace(file, dict());
  if (isNew) {
    const llvm::SaveAndRestore inside(package_, file.parent());
    Scope &scope = newScope(nullptr);
    scope.variables["__name__"] = {Value::string(name)};
    runFile(file, scope);
    for (const auto &[key, variable] : scope.variables)
      if (key != "__name__")
        store(entry->second, Value::string(key), variable.value);
    if (file.name() == "__init__.py")
      store(entry->second, Value::string(kPackageKey), Value::string(file.parent().str()));
  }
  const Value *found = isWhole || member == "*" ? &entry->second : entry->second.container->find(member);
  return found ? *found : Value();
}

Value StandardLibrary::environment(const std::string &name) const {
  if (const auto changed = environment_.find(name); changed != environment_.end())
    return changed->second;
  if (isOneOf(name, {"CUDA_HOME", "CUDAHOME", "CUDA_PATH", "CUDA_ROOT"}))
    return Value::string(kToolkitFolder);
  const Switch *given = chosen(name);
  const std::optional<TracedText> real = findInEnvironment(context(), {}, name);
  Value value = given ? Value::string(given->value) : real ? Value::string(*real) : Value::none();
  // Two bytes, since one unknown byte might also be no text at all.
  if (given && !given->value.isKnown())
    value.text = TracedText::unknown() + TracedText::unknown();
  value.setting = name;
  return value;
}

void StandardLibrary::storeInSymbol(const std::string &name, const Value &key, const Value &value) {
  if (name == "os.environ")
    environment_[key.text.str()] = isInDoubt() ? doubted(environment(key.text.str()), value) : value;
}

StandardLibrary::Result StandardLibrary::environmentFunction(std::string_view name, const Call &call) {
  const std::string key = call(0).text.str();
  if (name == "sys.argv.__contains__") {
    if (key.starts_with("--") && key != "--help")
      offer(key, {});
    return Value::of(chosen(key) != nullptr);
  }
  if (!name.starts_with("os.environ.") && name != "os.getenv" && name != "os.putenv")
    return std::nullopt;
  if (!call(0).isKnownString())
    return Value::unknown(call.span);
  if (name == "os.putenv" || (name.ends_with("setdefault") && environment(key).is(Kind::None)))
    storeInSymbol("os.environ", call(0), call(1));
  Value value = environment(key);
  if (name.ends_with("__contains__")) {
    if (value.is(Kind::None))
      offer(key, anyOtherValue());
    return Value::of(!value.is(Kind::None));
  }
  if (!value.is(Kind::None))
    return value;
  value = name.ends_with("__getitem__") ? Value::unknown(call.span) : call(1, "default");
  value.setting = key;
  return value;
}

Truth StandardLibrary::exists(const TracedText &path) const {
  const Path whole = folder() / path.str();
  const Presence presence = path.isKnown() ? presenceOf(context(), whole) : Presence::Unknown;
  return presence == Presence::Unknown ? Truth() : presence != Presence::Missing;
}

Value StandardLibrary::glob(const TracedText &pattern, Span cause) {
  const std::string whole = (folder() / pattern.str()).str();
  const bool recurses = whole.find("**") != std::string::npos;
  const std::string flat = replaceAll(TracedText(whole), "**/", TracedText("*")).str();
  llvm::Expected<llvm::GlobPattern> matcher = llvm::GlobPattern::create(flat);
  if (!matcher || !pattern.isKnown()) {
    llvm::consumeError(matcher.takeError());
    return Value::unknown(cause);
  }
  Words found;
  for (const Path file : context().inventory.files)
    if (matcher->match(file.str()) && (recurses || llvm::count(file.str(), '/') == llvm::count(whole, '/')))
      found.emplace_back(pattern.str().starts_with('/') ? file.str() : file.relativeTo(folder()), cause);
  steps += context().inventory.files.size() / 64;
  return list(found);
}

/// As os.walk, but it names no subfolders, so a script cannot prune them.
Value StandardLibrary::walk(const TracedText &top, Span cause) {
  if (!top.isKnown())
    return Value::unknown(cause);
  const Path start = folder() / top.str();
  std::map<Path, Words> names;
  for (const Path file : context().inventory.files)
    if (file.isWithin(start))
      names[file.parent()].emplace_back(file.name(), cause);
  steps += context().inventory.files.size() / 64;
  std::vector<Value> folders;
  for (const auto &[each, files] : names) {
    const TracedText spelled = each == start ? top : top + TracedText("/" + each.relativeTo(start));
    folders.push_back(list(std::vector{Value::string(spelled), list(Words()), list(files)}));
  }
  return list(std::move(folders));
}

StandardLibrary::Result StandardLibrary::pathFunction(std::string_view name, const Call &call) {
  const TracedText path = call(0).toText();
  if (isOneOf(name, {"os.path.join", "pathlib.Path"}))
    return Value::string(joinedPath(call.positional));
  if (name == "os.getcwd")
    return Value::string(folder().str());
  if (isOneOf(name, {"os.path.abspath", "os.path.realpath"}))
    return Value::string(path.isKnown() && !path.str().starts_with('/')
                             ? TracedText((folder() / path.str()).str(), path.origin())
                             : path);
  if (isOneOf(name, {"os.path.normpath", "os.path.relpath", "os.path.expanduser", "os.fspath"}))
    return Value::string(path);
  if (name == "os.path.dirname" || name == "os.path.basename")
    return Value::string(name.ends_with("dirname") ? parentOf(path) : path.substr(path.str().rfind('/') + 1));
  if (isOneOf(name, {"os.path.exists", "os.path.isdir", "os.path.isfile"}))
    return Value::of(exists(path));
  if (name == "os.path.splitext" && path.isKnown()) {
    const size_t stem = path.size() - llvm::sys::path::extension(path.str()).size();
    return list(Words{path.substr(0, stem), path.substr(stem)});
  }
  if (name == "os.walk")
    return walk(path, call.span);
  if (name == "os.listdir" && path.isKnown() && !isOfSystem(context(), folder() / path.str())) {
    Words names;
    for (const Path entry : context().files.list(folder() / path.str()))
      names.emplace_back(entry.name(), call.span);
    return list(names);
  }
  if (isOneOf(name, {"glob.glob", "glob.iglob"}))
    return glob(path, call.span);
  if (isOneOf(name, {"shutil.which", "distutils.spawn.find_executable"}) && path.str() == "nvcc")
    return Value::string(std::string(kToolkitFolder) + "/bin/nvcc");
  if (name == "platform.system" || name == "platform.machine")
    return Value::string(name == "platform.system" ? "Linux" : "x86_64");
  return std::nullopt;
}

/// A match is kept as the list of its groups.
StandardLibrary::Result StandardLibrary::regexFunction(std::string_view name, const Call &call) {
  if (!isOneOf(name, {"re.search", "re.match", "re.findall", "re.split"}) || !call(0).isKnownString() ||
      !call(1).isKnownString())
    return std::nullopt;
  const std::optional<shell::Pattern> pattern =
      shell::Pattern::compile((name == "re.match" ? "^" : "") + call(0).text.str(), shell::Pattern::Dialect::Perl);
  if (!pattern)
    return std::nullopt;
  const TracedText text = call(1).text;
  if (name == "re.search" || name == "re.match") {
    const auto match = pattern->find(text);
    return match ? list(match->groups) : Value::none();
  }
  std::vector<Value> found;
  size_t at = 0;
  for (auto match = pattern->find(text); match && match->end > at; match = pattern->find(text, at = match->end))
    found.push_back(name == "re.split"         ? Value::string(text.substr(at, match->start - at))
                    : match->groups.size() > 2 ? list(Words(match->groups.begin() + 1, match->groups.end()))
                                               : Value::string(match->groups.back()));
  if (name == "re.split")
    found.push_back(Value::string(text.substr(at)));
  return list(std::move(found));
}

Value StandardLibrary::process(std::string_view name, const Call &call) {
  const Value command = call(0, "args");
  const Words words = command.is(Kind::String) ? splitShellWords(command.text) : wordsOf(command);
  if (words.empty())
    return Value::unknown(call.span);
  const Words behind = shell::nvccCommandBehind(words, [&](const std::string &variable) {
    const Value value = environment(variable);
    return value.is(Kind::String) ? value.text : TracedText();
  });
  addCommand(folder(), call.span, behind.empty() ? words : behind);
  steps += 50;
  const ShellAnswer answer = command.is(Kind::String) ? answerScript(context(), folder(), command.text)
                                                      : answerPipeline(context(), folder(), {words});
  Value status = answer.status ? Value::number(*answer.status) : Value::unknown(call.span);
  Value output = answer.output.isKnown() ? Value::string(answer.output) : Value::unknown(call.span);
  if (name.ends_with("call") || name == "os.system")
    return status;
  if (name.ends_with("output") || name == "os.popen")
    return output;
  Value finished = dict();
  store(finished, Value::string("stdout"), output);
  store(finished, Value::string("returncode"), status);
  return finished;
}

Value StandardLibrary::callSymbol(const std::string &name, const Call &call) {
  if ((name.starts_with("subprocess.") && !call.positional.empty()) || isOneOf(name, {"os.system", "os.popen"}) ||
      name.ends_with(".spawn"))
    return process(name, call);
  if (name == "shlex.split" && call(0).is(Kind::String))
    return list(splitShellWords(call(0).text));
  // A version is kept as the list of its numbers, filled up so that 13 equals 13.0.
  if (name.ends_with("Version") || name.ends_with("version.parse") || name.ends_with("parse_version")) {
    std::vector<Value> numbers;
    for (const TracedText &part : splitAt(call(0).toText(), "."))
      numbers.push_back({Kind::Number, part});
    numbers.resize(std::max<size_t>(numbers.size(), 3), Value::number(0));
    return call(0).isKnownString() ? list(std::move(numbers)) : Value::unknown(call.span);
  }
  for (const auto function : {&StandardLibrary::environmentFunction, &StandardLibrary::pathFunction,
                              &StandardLibrary::regexFunction, &StandardLibrary::builtIn})
    if (Result result = (this->*function)(name, call))
      return std::move(*result);
  return Value::unknown(call.span);
}

/// Paths, bytes and pipes are all kept as strings.
Value StandardLibrary::callMethod(const Value &receiver, const std::string &name, const Call &call) {
  if (const Value *package = receiver.is(Kind::Dict) ? receiver.container->find(kPackageKey) : nullptr) {
    const llvm::SaveAndRestore inside(package_, Path(package->text.str()));
    return moduleFile("." + name).empty() ? Value::unknown(call.span) : importModule("." + name);
  }
  if (receiver.is(Kind::List) && name == "group") {
    const size_t index = std::abs(call(0).toNumber().value_or(0));
    return index < receiver.container->items.size() ? receiver.container->items[index] : Value::unknown(call.span);
  }
  if (receiver.is(Kind::List) && name == "groups" && !receiver.container->items.empty())
    return list(std::vector(receiver.container->items.begin() + 1, receiver.container->items.end()));
  if (const Value *output =
          receiver.is(Kind::Dict) && name == "communicate" ? receiver.container->find("stdout") : nullptr)
    return list(std::vector{*output, Value()});
  if (isOneOf(name, {"decode", "encode", "read", "resolve", "absolute", "as_posix", "release"}))
    return receiver;
  if (!receiver.is(Kind::String))
    return Value::unknown(call.span);
  if (name == "parent")
    return Value::string(parentOf(receiver.text));
  if (name == "joinpath")
    return Value::string(receiver.text + TracedText("/") + joinedPath(call.positional));
  if (name == "glob" || name == "rglob")
    return glob(receiver.text + TracedText(name == "glob" ? "/" : "/**/") + call(0).toText(), call.span);
  return isOneOf(name, {"exists", "is_dir", "is_file"}) ? Value::of(exists(receiver.text)) : Value::unknown(call.span);
}

} // namespace culift::python
