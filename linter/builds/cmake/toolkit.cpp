#include "builds/cmake/toolkit.h"

#include "builds/cmake/language/interpreter.h"
#include "knowledge/build_changes.h"
#include "knowledge/libraries.h"
#include "knowledge/releases.h"
#include "knowledge/table.h"

#include <fmt/format.h>

namespace culift::cmake {

namespace {

constexpr std::string_view kStatic = "_static";

struct Definition {
  std::string_view event;
  std::string_view variable;
  std::string_view value;
  bool keeps = false;
};

const std::vector<Definition> &definitions() {
  static const std::vector<Definition> all = [] {
    std::vector<Definition> rows;
    for (const Row &row : readTable("cmake-variables"))
      rows.push_back({row["event"], row["variable"], row["value"], row["keeps"] == "yes"});
    return rows;
  }();
  return all;
}

/// A project that names no architecture is given nvcc's default, which is written nowhere.
void chooseDefaultArchitecture(Interpreter &cmake) {
  const std::string_view variable = "CMAKE_CUDA_ARCHITECTURES";
  if (!cmake.get(variable).empty())
    return;
  const Release *release = findRelease(cmake.context().settings.to);
  if (const TracedText fromEnvironment = cmake.environment("CUDAARCHS").value_or(TracedText());
      !fromEnvironment.empty())
    cmake.cache(variable, fromEnvironment);
  else if (release && cmake.policies["CMP0104"].isNew)
    cmake.cache(variable, TracedText(std::to_string(release->defaultArchitecture)));
}

/// Newer CMake asks nvcc for its system include folders too. As measured, 3.31.10 and 4.0.3 do, and 3.31.6 does not.
bool knowsCcclFolder(Interpreter &cmake) {
  const std::string version = cmake.get("CMAKE_VERSION").str();
  return cmake.context().settings.to >= releaseThatBrought("cccl-folder") &&
         std::is_gteq(compareVersions(version, version.starts_with("3.") ? "3.31.10" : "4.0.3"));
}

void initializeFlags(Interpreter &cmake, const std::string &language) {
  const std::string variable = fmt::format("CMAKE_{}_FLAGS", language);
  if (cmake.cached(variable))
    return;
  TracedText flags = cmake.environment(language + "FLAGS").value_or(TracedText());
  flags += " ";
  cmake.cache(variable, trim(flags + cmake.get(variable + "_INIT")));
  cmake.cache(variable + "_DEBUG", TracedText("-g"));
  for (const std::string_view optimised : {"_RELEASE", "_RELWITHDEBINFO", "_MINSIZEREL"})
    cmake.cache(variable + std::string(optimised), TracedText("-O2 -DNDEBUG"));
}

} // namespace

TracedText toolkitRoot(Interpreter &cmake) {
  for (const std::string_view variable : {"CUDA_TOOLKIT_ROOT_DIR", "CUDAToolkit_ROOT"})
    if (TracedText named = cmake.get(variable); named.isKnown() && named.str().starts_with('/'))
      return named;
  return TracedText(kToolkitFolder);
}

void defineVariables(Interpreter &cmake, std::string_view event) {
  const Version toolkit = cmake.context().settings.to;
  const TracedText root = event.starts_with("Find") ? toolkitRoot(cmake) : TracedText(kToolkitFolder);
  for (const Definition &definition : definitions()) {
    if (definition.event != event)
      continue;
    if (definition.keeps && truthOf(cmake.get(definition.variable)) != false)
      continue;
    TracedText value = definition.value == "?" ? TracedText::unknown() : TracedText(definition.value);
    if (definition.value.find('@') != std::string_view::npos) {
      value = replaceAll(value, "@MAJOR@", TracedText(std::to_string(toolkit.major)));
      value = replaceAll(value, "@MINOR@", TracedText(std::to_string(toolkit.minor)));
      value = replaceAll(value, "@CCCL@", TracedText(knowsCcclFolder(cmake) ? ";@ROOT@/include/cccl" : ""));
      value = replaceAll(value, "@ROOT@", root);
    }
    // Most of these are cached, and so are seen in every folder.
    cmake.cache(definition.variable, std::move(value));
    if (cmake.variables.find(cmake.variables.current(), definition.variable))
      cmake.unset(definition.variable);
  }
}

void raiseVersion(Interpreter &cmake, const std::string &version) {
  if (std::is_lteq(compareVersions(version, cmake.get("CMAKE_VERSION").str())))
    return;
  cmake.cache("CMAKE_VERSION", TracedText(version));
  Words parts = splitAt(TracedText(version), ".");
  parts.resize(3, TracedText("0"));
  for (const auto [name, part] : llvm::zip(std::array{"MAJOR", "MINOR", "PATCH"}, parts))
    cmake.cache(fmt::format("CMAKE_{}_VERSION", name), part);
}

std::string versionThatConfigured(const Files &files, Path buildFolder) {
  const llvm::StringRef cache = files.text(buildFolder / "CMakeCache.txt");
  const auto part = [&](const char *name) {
    return cache.split(fmt::format("CMAKE_CACHE_{}_VERSION:INTERNAL=", name)).second.take_while(llvm::isDigit).str();
  };
  return fmt::format("{}.{}.{}", part("MAJOR"), part("MINOR"), part("PATCH"));
}

void enableLanguage(Interpreter &cmake, const std::string &language) {
  if (cmake.project.languages.contains(language) && cmake.cached(fmt::format("CMAKE_{}_FLAGS", language)))
    return;
  cmake.project.languages.insert(language);
  defineVariables(cmake, language);
  initializeFlags(cmake, language);
  if (language != "CUDA")
    return;
  chooseDefaultArchitecture(cmake);
  cmake.project.compilerCheck = generatorVariables(cmake);
  cmake.project.compilerCheck.values["CMAKE_CUDA_ARCHITECTURES"] = cmake.get("CMAKE_CUDA_ARCHITECTURES");
  cmake.project.compilerCheckOrigin = cmake.here();
}

Properties generatorVariables(Interpreter &cmake) {
  Properties kept;
  const auto keep = [&](const std::string &name) {
    if (const TracedText *value = cmake.find(name); value && !value->empty())
      kept.values[name] = *value;
  };
  for (const char *name : {"CMAKE_BUILD_TYPE", "CMAKE_CUDA_COMPILER", "CMAKE_INCLUDE_CURRENT_DIR",
                           "CMAKE_EXE_LINKER_FLAGS", "CMAKE_SHARED_LINKER_FLAGS", "CMAKE_MODULE_LINKER_FLAGS",
                           "CMAKE_CUDA_SOURCE_FILE_EXTENSIONS", "CUDAToolkit_INCLUDE_DIRS"})
    keep(name);
  if (cmake.policies["CMP0128"].isNew)
    kept.values["CMP0128"] = TracedText("NEW");
  const std::string buildType = toUpper(kept["CMAKE_BUILD_TYPE"]).str();
  for (const std::string flags : {"CMAKE_C_FLAGS", "CMAKE_CXX_FLAGS", "CMAKE_CUDA_FLAGS"}) {
    keep(flags);
    keep(flags + "_" + buildType);
  }
  if (const TracedText *debug = cmake.find("CMAKE_CUDA_FLAGS_DEBUG"); debug && debug->origin())
    cmake.offerSwitch("CMAKE_BUILD_TYPE", "Debug");
  if (const TracedText *release = cmake.find("CMAKE_CUDA_FLAGS_RELEASE"); release && release->origin())
    cmake.offerSwitch("CMAKE_BUILD_TYPE", "Release");
  return kept;
}

std::optional<TracedText> toolkitLibraryVariable(Interpreter &cmake, std::string_view variable) {
  llvm::StringRef name = variable;
  if (!name.consume_front("CUDA_") || !name.consume_back("_LIBRARY") ||
      !(cmake.hasFindCuda || cmake.cached("CUDAToolkit_FOUND")))
    return std::nullopt;
  const Truth isPresent = toolkitHasLibrary(cmake.context().settings.to, name);
  if (!isPresent || (!*isPresent && (*findToolkitLibrary(name))["sought"] == "no"))
    return std::nullopt;
  const TracedText library = libraryOfToolkitTarget(TracedText(name));
  if (*isPresent)
    return TracedText(fmt::format("{}/lib64/lib{}.{}", kToolkitFolder, library.str(),
                                  name.ends_with(kStatic) || name == "cudadevrt" ? "a" : "so"));
  cmake.project.missingLibraries[std::string(variable)] = library;
  return TracedText(fmt::format("{}-NOTFOUND", variable));
}

bool hasToolkitTarget(Interpreter &cmake, std::string_view name) {
  llvm::StringRef member = name;
  return member.consume_front("CUDA::") && cmake.cached("CUDAToolkit_FOUND") &&
         toolkitHasLibrary(cmake.context().settings.to, member) == true;
}

TracedText libraryOfToolkitTarget(const TracedText &member) {
  const Row *row = findToolkitLibrary(member.str());
  if (!row || (*row)["library"].empty())
    return member;
  return (*row)["library"] == "-" ? TracedText() : TracedText((*row)["library"], member.origin());
}

} // namespace culift::cmake
