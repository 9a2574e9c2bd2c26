#include "builds/cmake/commands/commands.h"

namespace culift::cmake {

namespace {

using Kind = Target::Kind;

/// Each starts from the variable of the same name with CMAKE_ before it.
constexpr std::array kInitialProperties = {"CUDA_ARCHITECTURES",
                                           "CUDA_SEPARABLE_COMPILATION",
                                           "CUDA_RESOLVE_DEVICE_SYMBOLS",
                                           "CUDA_RUNTIME_LIBRARY",
                                           "CUDA_STANDARD",
                                           "CUDA_STANDARD_REQUIRED",
                                           "CUDA_EXTENSIONS",
                                           "CXX_STANDARD",
                                           "CXX_STANDARD_REQUIRED",
                                           "CXX_EXTENSIONS",
                                           "C_STANDARD",
                                           "INTERPROCEDURAL_OPTIMIZATION",
                                           "ARCHIVE_OUTPUT_DIRECTORY",
                                           "LIBRARY_OUTPUT_DIRECTORY",
                                           "RUNTIME_OUTPUT_DIRECTORY"};

struct KindName {
  Kind kind;
  std::string_view keyword;
  std::string_view type;
};

constexpr std::array<KindName, 7> kKinds = {{{Kind::Executable, "", "EXECUTABLE"},
                                             {Kind::Static, "STATIC", "STATIC_LIBRARY"},
                                             {Kind::Shared, "SHARED", "SHARED_LIBRARY"},
                                             {Kind::Module, "MODULE", "MODULE_LIBRARY"},
                                             {Kind::Object, "OBJECT", "OBJECT_LIBRARY"},
                                             {Kind::Interface, "INTERFACE", "INTERFACE_LIBRARY"},
                                             {Kind::Utility, "", "UTILITY"}}};

Target *addTarget(Interpreter &cmake, const std::string &name, Kind kind) {
  if (cmake.project.findTarget(name) || !cmake.spend(10))
    return nullptr;
  Target &target = cmake.project.targets.emplace_back(Target{.name = name,
                                                             .kind = kind,
                                                             .declaration = cmake.here(),
                                                             .nameArgument = cmake.invocation().arguments[0].span,
                                                             .directory = &cmake.directory()});
  cmake.project.targetsByName[name] = &target;
  target.properties.branch = cmake.branch();
  target.properties.values["NAME"] = TracedText(name);
  target.properties.values["TYPE"] = TracedText(std::ranges::find(kKinds, kind, &KindName::kind)->type);
  target.properties.values["SOURCE_DIR"] = TracedText(cmake.directory().source.str());
  target.properties.values["BINARY_DIR"] = TracedText(cmake.directory().binary.str());
  return &target;
}

void inheritProperties(Interpreter &cmake, Target &target) {
  for (const std::string name : kInitialProperties)
    if (const TracedText *value = cmake.find("CMAKE_" + name))
      target.properties.values[name] = *value;
  for (const char *name :
       {"COMPILE_OPTIONS", "INCLUDE_DIRECTORIES", "LINK_OPTIONS", "LINK_DIRECTORIES", "LINK_LIBRARIES"})
    if (cmake.directory().properties.has(name))
      target.properties.values[name] = cmake.directory().properties[name];
}

/// A relative path is taken from the folder of the command that gives it.
Words absolutePaths(Interpreter &cmake, Values paths) {
  Words absolute;
  for (const TracedText &path : splitList(joinList(paths))) {
    const bool isRelative = !path.str().starts_with('/') && !path.str().starts_with(TracedText::kUnknown) &&
                            !path.str().starts_with("$<") && !path.str().ends_with('>');
    absolute.push_back(isRelative ? TracedText(cmake.directory().source.str() + "/") + path : path);
  }
  return absolute;
}

/// Calls `add` with the prefix of each property that PRIVATE, PUBLIC and INTERFACE send arguments to.
void forEachScope(Values arguments, llvm::function_ref<void(const std::string &prefix, Values items)> add) {
  const Keywords scopes(arguments, {"PRIVATE", "PUBLIC", "INTERFACE", "LINK_PRIVATE", "LINK_PUBLIC",
                                    "LINK_INTERFACE_LIBRARIES", "FILE_SET"});
  for (const std::string_view scope : {"", "PRIVATE", "PUBLIC", "LINK_PRIVATE", "LINK_PUBLIC"})
    add("", scopes[scope]);
  for (const std::string_view scope : {"", "PUBLIC", "INTERFACE", "LINK_PUBLIC", "LINK_INTERFACE_LIBRARIES"})
    add("INTERFACE_", scopes[scope]);
}

/// Drops the keywords that only order or mark the items.
Words itemsOf(Values arguments) {
  Words items(arguments.begin(), arguments.end());
  std::erase_if(items, [](const TracedText &item) {
    return llvm::is_contained({"SYSTEM", "BEFORE", "AFTER", "general", "optimized", "debug", ""}, item.str());
  });
  return items;
}

/// target_compile_options adds to COMPILE_OPTIONS, and so on for each such command.
void addToTarget(Interpreter &cmake, Values arguments, const std::string &property) {
  Target *target = cmake.project.findTarget(arguments[0].str());
  if (!target)
    return;
  const bool before = Keywords(arguments, {"BEFORE"}).has("BEFORE");
  forEachScope(itemsOf(arguments.subspan(1)), [&](const std::string &prefix, Values items) {
    const bool arePaths = property.ends_with("DIRECTORIES") || property == "SOURCES";
    appendProperty(cmake, target->properties, prefix + property, arePaths ? absolutePaths(cmake, items) : items,
                   before);
  });
}

void addToDirectory(Interpreter &cmake, Values arguments, const std::string &property) {
  const Words items = property.ends_with("DIRECTORIES") ? absolutePaths(cmake, itemsOf(arguments)) : itemsOf(arguments);
  const bool before = Keywords(arguments, {"BEFORE"}).has("BEFORE");
  appendProperty(cmake, cmake.directory().properties, property, items, before);
  if (property != "INCLUDE_DIRECTORIES" || !cmake.spend(cmake.project.targets.size() / 64))
    return;
  for (Target &target : cmake.project.targets)
    if (target.directory == &cmake.directory() && !target.isImported)
      appendProperty(cmake, target.properties, property, items, before);
}

void addDefinitions(Interpreter &cmake, Values arguments) {
  for (const TracedText &flag : arguments) {
    const bool isDefinition = flag.str().starts_with("-D") && flag.str().find(" -") == std::string::npos;
    appendProperty(cmake, cmake.directory().properties, isDefinition ? "COMPILE_DEFINITIONS" : "DEFINITIONS",
                   Words{isDefinition ? flag.substr(2) : flag});
  }
}

void removeDefinitions(Interpreter &cmake, Values arguments) {
  for (const std::string property : {"COMPILE_DEFINITIONS", "DEFINITIONS"}) {
    Words kept = splitList(cmake.directory().properties[property]);
    for (const TracedText &flag : arguments)
      std::erase_if(
          kept, [&](const TracedText &each) { return each.str() == flag.str() || "-D" + each.str() == flag.str(); });
    cmake.directory().properties.values[property] = joinList(kept);
  }
}

void addCustomCommands(Interpreter &cmake, Values arguments) {
  const std::initializer_list<std::string_view> names = {"COMMAND",
                                                         "OUTPUT",
                                                         "TARGET",
                                                         "DEPENDS",
                                                         "MAIN_DEPENDENCY",
                                                         "IMPLICIT_DEPENDS",
                                                         "BYPRODUCTS",
                                                         "WORKING_DIRECTORY",
                                                         "COMMENT",
                                                         "VERBATIM",
                                                         "COMMAND_EXPAND_LISTS",
                                                         "USES_TERMINAL",
                                                         "APPEND",
                                                         "DEPFILE",
                                                         "SOURCES",
                                                         "JOB_POOL",
                                                         "PRE_LINK",
                                                         "POST_BUILD"};
  const TracedText folder = Keywords(arguments, names).first("WORKING_DIRECTORY");
  const Path workingDirectory = cmake.directory().binary / (folder.isKnown() ? folder.str() : ".");
  std::vector<CustomCommand> &commands = cmake.project.customCommands;
  bool isInCommand = false;
  for (const TracedText &argument : arguments) {
    if (llvm::is_contained(names, argument.str()) || argument.str() == "&&") {
      isInCommand = argument.str() == "COMMAND" || (isInCommand && argument.str() == "&&");
      if (isInCommand)
        commands.push_back({{}, workingDirectory, cmake.here(), &cmake.directory(), ""});
    } else if (isInCommand && argument.str() != "ARGS") {
      commands.back().words.push_back(argument);
    }
  }
}

void addCustomTarget(Interpreter &cmake, Values arguments) {
  addTarget(cmake, arguments[0].str(), Kind::Utility);
  Words commands{TracedText("COMMAND")};
  llvm::append_range(commands, arguments.subspan(arguments.size() > 1 && arguments[1].str() == "ALL" ? 2 : 1));
  addCustomCommands(cmake, commands);
}

/// pybind11_add_module and its kin.
void addPythonModule(Interpreter &cmake, Values arguments) {
  Words asLibrary{arguments[0], TracedText("MODULE")};
  llvm::append_range(asLibrary, arguments.subspan(1));
  if (Target *target = declareTarget(cmake, asLibrary, false))
    appendProperty(cmake, target->properties, "LINK_LIBRARIES", Words{TracedText("Python::Module")});
}

void createThrustTarget(Interpreter &cmake, Values arguments) {
  if (Target *target = addTarget(cmake, arguments[0].str(), Kind::Interface))
    target->properties.values["INTERFACE_LINK_LIBRARIES"] = TracedText("Thrust::Thrust");
}

} // namespace

Target *declareTarget(Interpreter &cmake, Values arguments, bool isExecutable) {
  const std::string &name = arguments[0].str();
  if (arguments.size() > 2 && arguments[1].str() == "ALIAS") {
    if (Target *aliased = cmake.project.findTarget(arguments[2].str()))
      cmake.project.targetsByName[name] = aliased;
    return nullptr;
  }
  std::optional<Kind> kind = isExecutable ? std::optional(Kind::Executable) : std::nullopt;
  bool isImported = false;
  Words sources;
  for (const TracedText &argument : arguments.subspan(1)) {
    if (const auto *named = std::ranges::find(kKinds, argument.str(), &KindName::keyword);
        named != kKinds.end() && !argument.empty())
      kind = named->kind;
    else if (argument.str() == "IMPORTED")
      isImported = true;
    else if (!isName(argument.str()) || argument.str() != toUpper(argument).str())
      sources.push_back(argument);
  }
  if (!kind)
    kind = truthOf(cmake.get("BUILD_SHARED_LIBS")) == true ? Kind::Shared : Kind::Static;
  Target *target = addTarget(cmake, name, *kind);
  if (!target)
    return nullptr;
  target->isImported = isImported;
  if (!isImported && kind != Kind::Interface)
    inheritProperties(cmake, *target);
  appendProperty(cmake, target->properties, "SOURCES", sources);
  return target;
}

Builtins targetCommands() {
  const auto addExecutable = [](Interpreter &cmake, Values arguments) { declareTarget(cmake, arguments, true); };
  const auto addLibrary = [](Interpreter &cmake, Values arguments) { declareTarget(cmake, arguments, false); };
  Builtins builtins = {{"add_executable", 1, addExecutable},
                       {"qt_add_executable", 1, addExecutable},
                       {"add_library", 1, addLibrary},
                       {"qt_add_library", 1, addLibrary},
                       {"pybind11_add_module", 1, addPythonModule},
                       {"nanobind_add_module", 1, addPythonModule},
                       {"python_add_library", 1, addPythonModule},
                       {"python3_add_library", 1, addPythonModule},
                       {"thrust_create_target", 1, createThrustTarget},
                       {"add_custom_command", 1, addCustomCommands},
                       {"add_custom_target", 1, addCustomTarget},
                       {"add_definitions", 1, addDefinitions},
                       {"remove_definitions", 1, removeDefinitions}};
  // Each of these adds to the property that the rest of its name spells.
  for (const std::string_view name :
       {"target_sources", "target_compile_options", "target_compile_definitions", "target_compile_features",
        "target_include_directories", "target_link_libraries", "target_link_options", "target_link_directories"})
    builtins.push_back({name, 2, [](Interpreter &cmake, Values arguments) {
                          addToTarget(cmake, arguments, cmake.builtinName().substr(strlen("target_")).upper());
                        }});
  for (const std::string_view name : {"add_compile_options", "add_compile_definitions", "add_link_options",
                                      "include_directories", "link_directories", "link_libraries"})
    builtins.push_back({name, 1, [](Interpreter &cmake, Values arguments) {
                          llvm::StringRef property = cmake.builtinName();
                          property.consume_front("add_");
                          addToDirectory(cmake, arguments, property.upper());
                        }});
  return builtins;
}

} // namespace culift::cmake
