#include "builds/cmake/language/interpreter.h"

#include "builds/cmake/commands/commands.h"
#include "builds/cmake/toolkit.h"

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::cmake {

namespace {

const Invocation kNoInvocation;

Path buildFolderOf(const Settings &settings, Path source) {
  return source == settings.root && !settings.buildDirectory.empty() ? settings.buildDirectory : source / "build";
}

} // namespace

Policies::Setting Policies::operator[](std::string_view policy) const {
  static const std::map<std::string_view, Version> introduced = {{"CMP0054", {3, 1}},  {"CMP0077", {3, 13}},
                                                                 {"CMP0104", {3, 18}}, {"CMP0126", {3, 21}},
                                                                 {"CMP0128", {3, 22}}, {"CMP0146", {3, 27}}};
  if (const auto found = chosen.find(std::string(policy)); found != chosen.end())
    return found->second;
  const auto version = introduced.find(policy);
  return {version == introduced.end() || level >= version->second, levelOrigin};
}

Interpreter::Interpreter(Workspace &workspace, const Configuration &configuration)
    : workspace(workspace), configuration_(configuration), invocation_(&kNoInvocation) {
  for (const Switch &each : configuration.switches)
    cache(each.name, each.value);
}

void Interpreter::configure(Path topFile, bool isFragment) {
  project.topFile = project.facts.topFile = topFile;
  const Path source = topFile.parent();
  directory_ = &project.directories.emplace_back(Directory{source, buildFolderOf(context().settings, source)});
  for (const std::string_view prefix : {"CMAKE_", "CMAKE_CURRENT_", "PROJECT_"}) {
    set(fmt::format("{}SOURCE_DIR", prefix), source.str());
    set(fmt::format("{}BINARY_DIR", prefix), directory_->binary.str());
  }
  defineVariables(*this, "platform");
  raiseVersion(*this, versionThatConfigured(context().files, directory_->binary));
  if (isFragment) {
    for (const char *language : {"C", "CXX", "CUDA"})
      enableLanguage(*this, language);
    loadPackage(*this, "CUDA");
    loadPackage(*this, "CUDAToolkit");
  }
  runFile(topFile);
  directory_->variables = generatorVariables(*this);
  if (!isFragment)
    return;
  // The project that it belongs to may add any flag.
  for (Target &target : project.targets)
    target.hasUnknownFlags = true;
  for (CustomCommand &command : project.customCommands)
    if (!command.words.empty())
      command.words.push_back(TracedText::unknown());
}

void Interpreter::runDirectory(Path source, Path binary) {
  Directory &child = project.directories.emplace_back(Directory{source, binary, directory_, directory_->properties});
  child.properties.branch = branch_;
  const llvm::SaveAndRestore entered(directory_, &child);
  const llvm::SaveAndRestore outerPolicies(policies);
  variables.pushScope();
  set("CMAKE_CURRENT_SOURCE_DIR", source.str());
  set("CMAKE_CURRENT_BINARY_DIR", binary.str());
  runFile(source / "CMakeLists.txt");
  child.variables = generatorVariables(*this);
  variables.popScope();
}

void Interpreter::runFile(Path file) {
  observations.filesRead.insert(file);
  const TracedText outer = get("CMAKE_CURRENT_LIST_FILE");
  const auto enter = [&](Path current) {
    set("CMAKE_CURRENT_LIST_FILE", current.str());
    set("CMAKE_CURRENT_LIST_DIR", current.parent().str());
  };
  enter(file);
  runListFile(workspace.listFile(file));
  if (flow_ < Flow::Refused)
    flow_ = Flow::Next;
  if (!outer.empty())
    enter(Path(outer.str()));
}

void Interpreter::runCode(const TracedText &code) { runListFile(workspace.listFile(code, here())); }

void Interpreter::runListFile(const ListFile &file) {
  if (file.error)
    observations.gaps.insert(*file.error);
  const llvm::SaveAndRestore outer(substitutions_, {});
  run({&file, 0, file.invocations.size()});
}

bool Interpreter::spend(size_t steps) {
  observations.steps += steps;
  if (observations.steps > kMostSteps && flow_ != Flow::Exhausted) {
    addGap(fmt::format("CMake evaluation stopped here after {} steps", kMostSteps));
    flow_ = Flow::Exhausted;
  }
  return flow_ != Flow::Exhausted;
}

void Interpreter::run(Block block) {
  if (depth_ == kDeepestNesting) {
    addGap(fmt::format("CMake calls, blocks and includes are nested more than {} deep", kDeepestNesting));
    flow_ = Flow::Exhausted;
    return;
  }
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  const llvm::SaveAndRestore outer(invocation_);
  for (size_t index = block.begin; index < block.end && flow_ == Flow::Next;) {
    invocation_ = &block.file->invocations[index];
    if (spend(1))
      index = runCommand(*block.file, index) + 1;
  }
}

/// Returns the index of the last command that it covers.
size_t Interpreter::runCommand(const ListFile &file, size_t index) {
  const Invocation &invocation = file.invocations[index];
  const std::string_view name = invocation.name;
  const Block body{&file, index + 1, invocation.blockEnd};
  if (name == "if") {
    runBranches(file, index);
    while (file.invocations[index].blockEnd != 0)
      index = file.invocations[index].blockEnd;
    return index;
  }
  if (name == "while") {
    runWhile(body, invocation);
    return body.end;
  }
  Words arguments;
  arguments.reserve(invocation.arguments.size());
  for (const Argument &argument : invocation.arguments)
    expandInto(arguments, argument);
  if (flow_ == Flow::Exhausted)
    return index;
  if (name == "foreach")
    runForeach(body, arguments);
  else if (name == "function" || name == "macro")
    define(body, std::move(arguments), name == "macro");
  else if (name == "block")
    runScoped(body, arguments);
  else if (name == "break" || name == "continue")
    flow_ = name == "break" ? Flow::Break : Flow::Continue;
  else
    call(invocation.name, arguments);
  return std::max(index, body.end);
}

void Interpreter::define(Block body, Words arguments, bool isMacro) {
  if (arguments.empty())
    return;
  const std::string name = toLower(arguments.front()).str();
  arguments.erase(arguments.begin());
  auto previous = std::exchange(
      callables_[name], std::make_shared<Callable>(Callable{body, arguments, isMacro, substitutions_, policies}));
  if (previous)
    callables_["_" + name] = std::move(previous);
}

bool Interpreter::hasCommand(std::string_view name) const {
  const std::string lower = llvm::StringRef(name).lower();
  if (lower.starts_with("cuda_") && !hasFindCuda)
    return callables_.contains(lower);
  return callables_.contains(lower) || findCommand(lower);
}

void Interpreter::call(const std::string &name, Values arguments) {
  if (const std::shared_ptr<const Callable> callable = callables_.lookup(name))
    return callDefined(*callable, arguments);
  // A project that wraps a built-in command reaches the original with an underscore.
  if (const Builtin *builtin = findCommand(llvm::StringRef(name).ltrim('_'))) {
    builtinName_ = builtin->name;
    if (arguments.size() >= builtin->fewestArguments)
      builtin->run(*this, arguments);
    return;
  }
  runForeignCommand(*this, name, arguments);
}

void Interpreter::callDefined(const Callable &callable, Values arguments) {
  const auto bound = std::make_shared<llvm::StringMap<TracedText>>();
  const size_t named = std::min(callable.parameters.size(), arguments.size());
  for (size_t index = 0; index < arguments.size(); ++index)
    (*bound)[fmt::format("ARGV{}", index)] = arguments[index];
  for (size_t index = 0; index < callable.parameters.size(); ++index)
    (*bound)[callable.parameters[index].str()] = index < named ? arguments[index] : TracedText();
  (*bound)["ARGC"] = TracedText(std::to_string(arguments.size()));
  (*bound)["ARGV"] = joinList(arguments);
  (*bound)["ARGN"] = joinList(arguments.subspan(named));

  const llvm::SaveAndRestore outer(substitutions_, callable.substitutions);
  if (callable.isMacro) {
    substitutions_.push_back(bound);
    return run(callable.body);
  }
  const llvm::SaveAndRestore outerPolicies(policies, callable.policies);
  variables.pushScope();
  for (auto &entry : *bound)
    set(entry.first(), std::move(entry.second));
  set("CMAKE_CURRENT_FUNCTION_LIST_DIR", callable.body.file->invocations.front().span.file.parent().str());
  run(callable.body);
  variables.popScope();
  if (flow_ < Flow::Refused)
    flow_ = Flow::Next;
}

void Interpreter::runScoped(Block body, const Words &arguments) {
  const Keywords keywords(arguments, {"SCOPE_FOR", "POLICIES", "VARIABLES", "PROPAGATE"});
  const llvm::SaveAndRestore outerPolicies(policies);
  if (keywords.has("SCOPE_FOR") && !keywords.has("VARIABLES"))
    return run(body);
  variables.pushScope();
  run(body);
  for (const TracedText &name : keywords["PROPAGATE"]) {
    const TracedText *value = find(name.str());
    setInParent(name.str(), value ? Variables::Value(*value) : std::nullopt);
  }
  variables.popScope();
}

void Interpreter::refuse() {
  // Where the refusal is certain the rest is read all the same, since its cause may lie in this checkout.
  if (branch_ != 0)
    flow_ = Flow::Refused;
  else if (!missedFile)
    observations.refusals.insert(here());
}

Path Interpreter::sourcePath(const TracedText &text) const {
  return text.isKnown() ? directory_->source / text.str() : Path();
}

bool Interpreter::isInSourceTree(Path path) const {
  if (!path.isWithin(context().settings.root) && !path.isWithin(project.topFile.parent()))
    return false;
  // Some projects keep their own modules in a folder named "build".
  return !path.isWithin(project.directories.front().binary) ||
         (path.extension() == ".cmake" &&
          !context().files.isFile(project.directories.front().binary / "CMakeCache.txt") &&
          context().files.isFile(path));
}

} // namespace culift::cmake
