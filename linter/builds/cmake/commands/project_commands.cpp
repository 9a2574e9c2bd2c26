#include "builds/cmake/commands/commands.h"
#include "builds/cmake/toolkit.h"

#include <fmt/format.h>

namespace culift::cmake {

namespace {

/// From "3.18" or "3.18...3.28".
void setPolicyVersion(Interpreter &cmake, const TracedText &range) {
  const size_t dots = range.str().find("...");
  const TracedText newest = dots == std::string::npos ? range : range.substr(dots + 3);
  const Words parts = splitAt(newest, ".");
  if (const auto level = Version::parse(join(Values(parts).first(std::min<size_t>(parts.size(), 2)), ".").str()))
    cmake.policies = {*level, newest.origin(), {}};
  for (const std::string policy : {"CMP0077", "CMP0104", "CMP0126", "CMP0128", "CMP0146"})
    if (const TracedText choice = cmake.get("CMAKE_POLICY_DEFAULT_" + policy);
        choice.str() == "NEW" && !cmake.policies[policy].isNew)
      cmake.policies.chosen[policy] = {true, choice.origin()};
}

void minimumRequired(Interpreter &cmake, Values arguments) {
  setPolicyVersion(cmake, arguments[1]);
  const TracedText minimum = arguments[1].substr(0, arguments[1].str().find("..."));
  cmake.set("CMAKE_MINIMUM_REQUIRED_VERSION", minimum);
  if (cmake.project.facts.minimumVersion.empty())
    cmake.project.facts.minimumVersion = minimum;
  raiseVersion(cmake, minimum.str());
}

void policy(Interpreter &cmake, Values arguments) {
  const std::string &operation = arguments[0].str();
  if (operation == "PUSH") {
    cmake.pushedPolicies.push_back(cmake.policies);
  } else if (operation == "POP" && !cmake.pushedPolicies.empty()) {
    cmake.policies = cmake.pushedPolicies.back();
    cmake.pushedPolicies.pop_back();
  } else if (operation == "VERSION" && arguments.size() > 1) {
    setPolicyVersion(cmake, arguments[1]);
  } else if (operation == "SET" && arguments.size() > 2) {
    cmake.policies.chosen[arguments[1].str()] = {arguments[2].str() == "NEW", cmake.here()};
  } else if (operation == "GET" && arguments.size() > 2) {
    cmake.set(arguments[2].str(), cmake.policies[arguments[1].str()].isNew ? "NEW" : "OLD");
  }
}

void enableLanguages(Interpreter &cmake, Values languages) {
  for (const TracedText &language : languages)
    if (language.str() != "NONE" && language.str() != "OPTIONAL")
      enableLanguage(cmake, language.isKnown() ? language.str() : "CUDA");
}

void project(Interpreter &cmake, Values arguments) {
  const std::string &name = arguments[0].str();
  const Keywords keywords(arguments.subspan(1), {"VERSION", "DESCRIPTION", "HOMEPAGE_URL", "LANGUAGES"});
  const bool isTop = !cmake.directory().parent;
  const auto define = [&](std::string_view suffix, const TracedText &value) {
    cmake.set(fmt::format("PROJECT_{}", suffix), value);
    cmake.cache(fmt::format("{}_{}", name, suffix), value);
    if (isTop)
      cmake.set(fmt::format("CMAKE_PROJECT_{}", suffix), value);
  };
  define("NAME", arguments[0]);
  define("SOURCE_DIR", TracedText(cmake.directory().source.str()));
  define("BINARY_DIR", TracedText(cmake.directory().binary.str()));
  define("IS_TOP_LEVEL", TracedText(isTop ? "ON" : "OFF"));
  define("VERSION", keywords.first("VERSION"));
  Words numbers = splitAt(keywords.first("VERSION"), ".");
  numbers.resize(3);
  define("VERSION_MAJOR", numbers[0]);
  define("VERSION_MINOR", numbers[1]);
  define("VERSION_PATCH", numbers[2]);

  if (const Path toolchain = cmake.sourcePath(cmake.get("CMAKE_TOOLCHAIN_FILE"));
      isTop && cmake.isInSourceTree(toolchain) && cmake.context().files.isFile(toolchain) &&
      !cmake.observations.filesRead.contains(toolchain))
    cmake.runFile(toolchain);
  Words languages = keywords.leading();
  llvm::append_range(languages, keywords["LANGUAGES"]);
  enableLanguages(cmake, languages.empty() ? Words{TracedText("C"), TracedText("CXX")} : languages);
}

void checkLanguage(Interpreter &cmake, Values arguments) {
  const std::string variable = fmt::format("CMAKE_{}_COMPILER", arguments[0].str());
  if (cmake.find(variable))
    return;
  cmake.cache(variable, arguments[0].str() == "CUDA"           ? TracedText(fmt::format("{}/bin/nvcc", kToolkitFolder))
                        : namesOtherVendor(arguments[0].str()) ? TracedText("NOTFOUND")
                                                               : TracedText("/") + cmake.unknown());
}

void runIncluded(Interpreter &cmake, Path file, bool sharesPolicies) {
  const Policies outer = cmake.policies;
  if (const auto generated = cmake.written.find(file); generated == cmake.written.end())
    cmake.runFile(file);
  else if (!isOpaque(generated->second))
    cmake.runCode(TracedText(generated->second));
  if (!sharesPolicies)
    cmake.policies = outer;
}

void include(Interpreter &cmake, Values arguments) {
  const std::string &name = arguments[0].str();
  const Keywords options(arguments.subspan(1), {"OPTIONAL", "RESULT_VARIABLE", "NO_POLICY_SCOPE"});
  const llvm::StringRef stem = llvm::StringRef(name).substr(name.rfind('/') + 1).split(".cmake").first;
  // A copy of these modules would only search the machine.
  if (stem == "FindCUDA" || stem == "FindCUDAToolkit")
    return loadPackage(cmake, stem.drop_front(4).str());
  Path file = findModule(cmake, name);
  file = file.empty() ? cmake.sourcePath(arguments[0]) : file;
  const bool isThere =
      cmake.written.contains(file) || (cmake.isInSourceTree(file) && cmake.context().files.isFile(file));
  if (options.has("RESULT_VARIABLE"))
    cmake.set(options.first("RESULT_VARIABLE").str(), isThere ? TracedText(file.str()) : cmake.unknown());
  if (isThere)
    runIncluded(cmake, file, options.has("NO_POLICY_SCOPE"));
  else if (stem.starts_with("Find"))
    loadPackage(cmake, stem.drop_front(4).str());
  else if (name.ends_with(".cmake") && !options.has("OPTIONAL") && mentionsGpu(stem))
    cmake.addGap(fmt::format("{}.cmake is not in the project, so what it does to the build is unknown", stem.str()),
                 kForeignCode);
}

void includeGuard(Interpreter &cmake, Values arguments) {
  const std::string mark = "guard of " + cmake.here().file.str();
  if (cmake.find(mark))
    cmake.leave();
  else if (arguments.empty() || arguments[0].str() != "GLOBAL")
    cmake.set(mark, "1");
  else
    cmake.cache(mark, TracedText("1"));
}

void addSubdirectory(Interpreter &cmake, Values arguments) {
  // An empty name comes from a variable that the user has to set.
  const Path source = arguments[0].empty() ? Path() : cmake.sourcePath(arguments[0]);
  if (!cmake.isInSourceTree(source) || !cmake.context().files.isFile(source / "CMakeLists.txt")) {
    // Its targets and commands are taken as those of an installed package.
    if (!source.empty())
      cmake.packages.insert(llvm::StringRef(source.name()).lower());
    return;
  }
  const Directory &current = cmake.directory();
  const bool namesBinary = arguments.size() > 1 && arguments[1].isKnown() && arguments[1].str() != "EXCLUDE_FROM_ALL" &&
                           arguments[1].str() != "SYSTEM";
  const std::string binary = namesBinary                       ? arguments[1].str()
                             : source.isWithin(current.source) ? source.relativeTo(current.source)
                                                               : std::string(source.name());
  cmake.runDirectory(source, current.binary / binary);
}

void subdirs(Interpreter &cmake, Values arguments) {
  for (const TracedText &argument : arguments)
    addSubdirectory(cmake, {&argument, 1});
}

} // namespace

Path findModule(Interpreter &cmake, std::string_view name) {
  if (name.starts_with('/'))
    return {};
  for (const TracedText &entry : splitList(cmake.get("CMAKE_MODULE_PATH"))) {
    if (!entry.isKnown())
      continue;
    const Path file = cmake.project.topFile.parent() / entry.str() / fmt::format("{}.cmake", name);
    if (cmake.isInSourceTree(file) && cmake.context().files.isFile(file))
      return file;
  }
  return {};
}

Builtins projectCommands() {
  return {{"cmake_minimum_required", 2, minimumRequired},
          {"cmake_policy", 1, policy},
          {"project", 1, project},
          {"enable_language", 1, enableLanguages},
          {"check_language", 1, checkLanguage},
          {"include", 1, include},
          {"include_guard", 0, includeGuard},
          {"add_subdirectory", 1, addSubdirectory},
          {"subdirs", 1, subdirs}};
}

} // namespace culift::cmake
