// Other packages, libraries and programs are taken to be installed, at an unknown place. What the toolkit holds is
// answered for the target release.

#include "builds/capabilities.h"
#include "builds/cmake/commands/commands.h"
#include "builds/cmake/toolkit.h"

#include <fmt/format.h>

namespace culift::cmake {

namespace {

void setFound(Interpreter &cmake, const std::string &package, bool isFound) {
  for (const std::string &prefix : {package, llvm::StringRef(package).upper()})
    cmake.set(prefix + "_FOUND", isFound ? "TRUE" : "FALSE");
}

void loadFindCuda(Interpreter &cmake) {
  cmake.hasFindCuda = true;
  defineVariables(cmake, "FindCUDA");
}

/// LibTorch sets CMAKE_CUDA_ARCHITECTURES aside, for its own list or else the GPU of the machine.
void addTorchArchitectures(Interpreter &cmake) {
  enableLanguage(cmake, "CUDA");
  TracedText list = cmake.get("TORCH_CUDA_ARCH_LIST");
  if (list.empty())
    list = cmake.environment("TORCH_CUDA_ARCH_LIST").value_or(TracedText());
  cmake.append("CMAKE_CUDA_FLAGS", " ", list.empty() ? TracedText("-arch=native") : join(gencodeForCapabilities(list)));
  cmake.set("CMAKE_CUDA_ARCHITECTURES", "OFF");
}

void recordFindCuda(Interpreter &cmake) {
  const Policies::Setting policy = cmake.policies["CMP0146"];
  const bool isRemoved = policy.isNew && cmake.branch() == 0 && findModule(cmake, "FindCUDA").empty();
  cmake.project.facts.findCudaCalls.push_back({cmake.here(), {}, isRemoved, policy.origin});
}

/// Whether `find_package(CUDA 8.0 EXACT)` or `find_package(CUDAToolkit 11...<13)` accepts the target toolkit.
bool acceptsToolkit(Values arguments, Version toolkit) {
  if (arguments.size() < 2)
    return true;
  auto [oldest, newest] = llvm::StringRef(arguments[1].str()).split("...");
  const bool excludesNewest = newest.consume_front("<");
  const std::string version = toolkit.str();
  // EXACT compares only the parts that are given, so 13 takes 13.2.
  const llvm::StringRef high = Keywords(arguments, {"EXACT"}).has("EXACT") ? oldest : newest;
  const std::string compared = high.contains('.') || high == newest ? version : std::to_string(toolkit.major);
  const std::strong_ordering order = compareVersions(compared, high.str());
  const std::optional<Version> low = Version::parse(oldest.take_front(oldest.find('.', oldest.find('.') + 1)));
  return !low || (*low <= toolkit && (high.empty() || std::is_lt(order) || (std::is_eq(order) && !excludesNewest)));
}

/// A required toolkit of another release stops the configuration.
void recordRefusal(Interpreter &cmake, Values arguments) {
  const size_t dots = arguments[1].str().find("...");
  const auto exact = std::ranges::find(arguments, "EXACT", &TracedText::str);
  const TracedText bound = exact != arguments.end() ? *exact : arguments[1].substr(dots);
  if (cmake.branch() == 0)
    cmake.project.facts.refusals.push_back({cmake.here(), bound.verbatimOrigin()});
}

void findPackage(Interpreter &cmake, Values arguments) {
  const std::string &name = arguments[0].str();
  const bool isRequired = Keywords(arguments, {"REQUIRED"}).has("REQUIRED");
  const bool isToolkit = name == "CUDA" || name == "CUDAToolkit";
  const std::string disabler = "CMAKE_DISABLE_FIND_PACKAGE_" + name;
  if (namesOtherVendor(name) && isRequired) {
    cmake.isForOtherPlatform = cmake.isForOtherPlatform || cmake.branch() == 0;
    cmake.refuse();
  }
  const bool isTurnedDown = isToolkit && !acceptsToolkit(arguments, cmake.context().settings.to);
  if (namesOtherVendor(name) || truthOf(cmake.get(disabler)) == true || (isTurnedDown && !isRequired))
    return setFound(cmake, name, false);
  if (isTurnedDown)
    recordRefusal(cmake, arguments);
  if (!isRequired && !isToolkit && isName(name))
    cmake.optionalPackages[llvm::StringRef(name).upper() + "_FOUND"] = disabler;
  if (name == "CUDA")
    recordFindCuda(cmake);
  // A module such as FindCudaArch is the project's own logic. Any other only searches the machine.
  if (const Path module = !isToolkit && mentionsGpu(name) ? findModule(cmake, "Find" + name) : Path(); !module.empty())
    cmake.runFile(module);
  loadPackage(cmake, name);
}

/// pkg_check_modules, FetchContent_MakeAvailable and the like.
void assumePackages(Interpreter &cmake, Values names) {
  for (const TracedText &name : names)
    cmake.packages.insert(toLower(name).str());
}

void assumePackage(Interpreter &cmake, Values arguments) { assumePackages(cmake, arguments.first(1)); }

/// The arguments of find_library, find_path, find_file and find_program.
struct Search {
  explicit Search(Values arguments) {
    const Keywords keywords(arguments.subspan(1), {"NAMES", "NAME", "HINTS", "PATHS", "PATH_SUFFIXES", "DOC",
                                                   "REQUIRED", "NAMES_PER_DIR", "NO_DEFAULT_PATH", "NO_CACHE"});
    const Words &leading = keywords.leading();
    names = keywords[keywords.has("NAME") ? "NAME" : "NAMES"];
    if (!leading.empty()) {
      names.push_back(leading.front());
      folders.assign(leading.begin() + 1, leading.end());
    }
    llvm::append_range(folders, keywords["HINTS"]);
    llvm::append_range(folders, keywords["PATHS"]);
    suffixes = keywords["PATH_SUFFIXES"];
    suffixes.emplace_back(".");
    isRequired = keywords.has("REQUIRED");
    looksElsewhere = !keywords.has("NO_DEFAULT_PATH");
  }

  bool isSureToMiss(Interpreter &cmake, const std::string &file) const {
    return !looksElsewhere && !folders.empty() && llvm::all_of(folders, [&](const TracedText &folder) {
      return folder.str().starts_with(kToolkitFolder) && llvm::all_of(suffixes, [&](const TracedText &suffix) {
               return presenceOf(cmake.context(), Path(folder.str()) / suffix.str() / file) == Presence::Missing;
             });
    });
  }

  /// The folder of the project that holds the file.
  Path folderInProject(Interpreter &cmake, const std::string &file) const {
    for (const TracedText &folder : folders)
      for (const TracedText &suffix : suffixes)
        if (const Path base = cmake.sourcePath(folder);
            cmake.spend(1) && cmake.isInSourceTree(base) && cmake.context().files.isFile(base / suffix.str() / file))
          return base / suffix.str();
    return {};
  }

  Words names;
  Words folders;
  Words suffixes;
  bool isRequired = false;
  bool looksElsewhere = true;
};

/// Empty if the name is sure not to be found.
using Finder = TracedText (*)(Interpreter &, const Search &, const TracedText &name);

TracedText elsewhere(const TracedText &file) {
  return TracedText("/") + TracedText::unknown() + TracedText("/") + file;
}

TracedText library(Interpreter &cmake, const Search &search, const TracedText &name) {
  llvm::StringRef bare = name.str();
  const bool isFileName = (bare.consume_back(".so") || bare.consume_back(".a")) && bare.consume_front("lib");
  const Truth isInToolkit = toolkitHasLibrary(cmake.context().settings.to, bare);
  for (const std::string &file : {name.str(), "lib" + name.str() + ".so", "lib" + name.str() + ".a"})
    if (const Path folder = search.folderInProject(cmake, file); !folder.empty())
      return TracedText((folder / file).str(), name.origin());
  if (isInToolkit == false)
    return {};
  const bool isArchive = bare.ends_with("_static") || bare == "cudadevrt";
  const TracedText file = isFileName ? name : TracedText("lib") + name + TracedText(isArchive ? ".a" : ".so");
  return isInToolkit ? TracedText(fmt::format("{}/lib64/", kToolkitFolder)) + file : elsewhere(file);
}

TracedText folderOfFile(Interpreter &cmake, const Search &search, const TracedText &name) {
  if (const Path folder = search.folderInProject(cmake, name.str()); !folder.empty())
    return TracedText(folder.str(), name.origin());
  if (search.isSureToMiss(cmake, name.str()))
    return {};
  const Path headers = Path(kToolkitFolder) / "include";
  return presenceOf(cmake.context(), headers / name.str()) == Presence::File ? TracedText(headers.str())
                                                                             : TracedText("/") + cmake.unknown();
}

TracedText wholeFile(Interpreter &cmake, const Search &search, const TracedText &name) {
  const TracedText folder = folderOfFile(cmake, search, name);
  return folder.empty() ? folder : folder + TracedText("/") + name;
}

TracedText program(Interpreter &, const Search &, const TracedText &name) {
  if (name.str() == "nvcc")
    return TracedText(fmt::format("{}/bin/nvcc", kToolkitFolder));
  return namesOtherVendor(name.str()) ? TracedText() : elsewhere(name);
}

template <Finder find>
void findFirst(Interpreter &cmake, Values arguments) {
  const std::string &variable = arguments[0].str();
  const TracedText *before = cmake.variables.valueIn(cmake.variables.current(), variable);
  before = before ? before : cmake.cached(variable);
  if (before && truthOf(*before) != false)
    return;
  const Search search(arguments);
  cmake.unset(variable);
  for (const TracedText &name : search.names)
    if (TracedText found = find(cmake, search, name); !found.empty())
      return cmake.cache(variable, std::move(found));
  cmake.cache(variable, TracedText(variable + "-NOTFOUND"));
  if (search.names.empty())
    return;
  cmake.project.missingLibraries[variable] = search.names.front();
  if (search.isRequired && cmake.branch() == 0 && !namesOtherVendor(search.names.front().str()))
    cmake.project.facts.refusals.push_back({.span = cmake.here(), .missingFile = search.names.front().str()});
}

void findCudaLibrary(Interpreter &cmake, Values arguments) { findFirst<library>(cmake, arguments.first(2)); }

void findCudaHelper(Interpreter &cmake, Values arguments) {
  findFirst<library>(cmake, Words{TracedText(fmt::format("CUDA_{}_LIBRARY", arguments[0].str())), arguments[0]});
}

} // namespace

void loadPackage(Interpreter &cmake, const std::string &name) {
  // LibTorch's package loads both modules, and enables the language.
  const bool isTorch = name == "Torch" || name == "Caffe2";
  if (name == "CUDA" || isTorch)
    loadFindCuda(cmake);
  if (name == "CUDAToolkit" || isTorch)
    defineVariables(cmake, "FindCUDAToolkit");
  if (isTorch)
    addTorchArchitectures(cmake);
  if (name != "CUDA" && name != "CUDAToolkit") {
    cmake.packages.insert(llvm::StringRef(name).lower());
    defineVariables(cmake, "Find" + name);
  }
  setFound(cmake, name, true);
}

Builtins packageCommands() {
  return {{"find_package", 1, findPackage},
          {"find_dependency", 1, findPackage},
          {"find_package_handle_standard_args", 1,
           [](Interpreter &cmake, Values arguments) { setFound(cmake, arguments[0].str(), true); }},
          {"pkg_check_modules", 1, assumePackage},
          {"pkg_search_module", 1, assumePackage},
          {"fetchcontent_makeavailable", 1, assumePackages},
          {"fetchcontent_getproperties", 1, assumePackage},
          {"fetchcontent_populate", 1, assumePackage},
          {"find_library", 2, findFirst<library>},
          {"find_path", 2, findFirst<folderOfFile>},
          {"find_file", 2, findFirst<wholeFile>},
          {"find_program", 2, findFirst<program>},
          {"cuda_find_library_local_first", 2, findCudaLibrary},
          {"find_cuda_helper_libs", 1, findCudaHelper}};
}

} // namespace culift::cmake
