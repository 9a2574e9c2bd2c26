#include "validate/built_files.h"

#include "binary/binary_file.h"
#include "binary/toolkit.h"
#include "knowledge/api.h"
#include "knowledge/binary_interface.h"
#include "report/report.h"
#include "validate/toolkit_use.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

std::vector<const ObjectFacts *> objectsIn(const BuiltFiles &built) {
  std::vector<const ObjectFacts *> objects;
  for (const BinaryFile &file : llvm::make_second_range(built))
    llvm::append_range(objects, llvm::make_pointer_range(file.objects));
  return objects;
}

std::vector<ObjectFacts> toolkitLibrary(const Toolkit &toolkit, std::string_view name) {
  const Path folder = libraryFolderOf(toolkit);
  return folder.empty() ? std::vector<ObjectFacts>() : readBinaryFile(folder / name).objects;
}

/// Tells which of a shared library's undefined symbols are CUDA's and will still be undefined when it is loaded.
class SymbolCheck {
public:
  SymbolCheck(const BuiltFiles &built, const Toolkit &toolkit)
      : objects_(objectsIn(built)), runtime_(toolkitLibrary(toolkit, "libcudart.so")), release_(toolkit.release) {}

  /// Empty if nothing is wrong.
  std::string problemWith(const std::string &symbol, const ObjectFacts &library) const {
    if (symbol.starts_with("__cudaRegisterLinkedBinary") || symbol.starts_with("__fatbinwrap"))
      return isDefinedByBuild(symbol) ? "" : "it needs the output of nvcc -dlink, the objects behind it, and cudadevrt";
    const std::optional<Lifetime> lifetime = lifetimeOfRuntimeSymbol(symbol);
    const std::optional<Api> api = findApi(symbol);
    if ((lifetime && lifetime->isMissingFrom(release_)) || (api && api->unexported && *api->unexported <= release_))
      return isDefinedByBuild(symbol) ? "" : fmt::format("CUDA {} does not have it", release_.str());
    const auto defines = [&](const ObjectFacts &each) { return std::ranges::binary_search(each.defined, symbol); };
    if (llvm::any_of(runtime_, defines) && !canReachRuntime(library) && !isDefinedByBuild(symbol))
      return "it is not linked with the CUDA runtime";
    return "";
  }

private:
  bool isDefinedByBuild(const std::string &symbol) const {
    return llvm::any_of(objects_, [&](const ObjectFacts *object) {
      return (object->kind == BinaryKind::SharedLibrary || object->kind == BinaryKind::Executable) &&
             std::ranges::binary_search(object->defined, symbol);
    });
  }

  /// A program of the same build may bring the runtime along.
  bool canReachRuntime(const ObjectFacts &library) const {
    const auto needsRuntime = [](const ObjectFacts *object) {
      return llvm::any_of(object->neededLibraries, [](llvm::StringRef name) { return name.starts_with("libcudart"); });
    };
    return needsRuntime(&library) || llvm::any_of(objects_, [&](const ObjectFacts *object) {
             return object->kind == BinaryKind::Executable && needsRuntime(object);
           });
  }

  std::vector<const ObjectFacts *> objects_;
  std::vector<ObjectFacts> runtime_;
  Version release_;
};

std::vector<std::string> undefinedSymbols(const BuiltFiles &built, const Toolkit &toolkit, const ProjectCopy &copy) {
  const SymbolCheck check(built, toolkit);
  std::vector<std::string> lines;
  for (const auto &[path, file] : built) {
    if (file.kind != BinaryKind::SharedLibrary || file.objects.empty())
      continue;
    std::map<std::string, std::vector<std::string>> byProblem;
    for (const std::string &symbol : file.objects.front().undefined)
      if (const std::string problem = check.problemWith(symbol, file.objects.front()); !problem.empty())
        byProblem[problem].push_back(symbol);
    for (const auto &[problem, symbols] : byProblem)
      lines.push_back(fmt::format("{} leaves {}{} undefined: {}", path.relativeTo(copy.root()), symbols.front(),
                                  symbols.size() > 1 ? fmt::format(" and {} more", symbols.size() - 1) : "", problem));
  }
  return lines;
}

/// A prebuilt library may bring in code of any age, so a file is at fault only if none of it is the toolkit's.
std::vector<std::string> builtByOthers(const BuiltFiles &built, const Toolkit &toolkit, const ProjectCopy &copy) {
  std::set<Version> own{toolkit.release};
  for (const ToolkitPart &part : partsOfToolkit(toolkit.nvcc))
    own.insert(part.release);
  std::vector<std::string> lines;
  for (const auto &[path, file] : built) {
    for (const ObjectFacts &object : file.objects) {
      const std::vector<Version> releases = object.releases();
      if (llvm::any_of(releases, [&](Version release) { return own.contains(release); }))
        return {};
      if (!releases.empty() && object.member.empty())
        lines.push_back(fmt::format("{} holds code from nvcc {}", path.relativeTo(copy.root()), releases.back().str()));
    }
  }
  return lines;
}

} // namespace

BuiltFiles readBuiltFiles(const std::vector<Path> &newFiles) {
  BuiltFiles built;
  for (const Path path : newFiles) {
    // CMake compiles these to learn about the compiler.
    if (llvm::StringRef(path.str()).contains("/CompilerId") || path.name().starts_with("CMakeDetermineCompiler"))
      continue;
    if (BinaryFile file = readBinaryFile(path); !file.objects.empty())
      built.emplace(path, std::move(file));
  }
  return built;
}

ValidationStep checkBuiltFiles(const BuiltFiles &built, const Toolkit &toolkit, const ProjectCopy &copy,
                               bool expectsDeviceCode) {
  if (built.empty())
    return ValidationStep::skipped("the build made no object, library or program that can be inspected");
  if (std::vector<std::string> lines = undefinedSymbols(built, toolkit, copy); !lines.empty())
    return ValidationStep::failed("a shared library has undefined CUDA symbols, so it will not load", std::move(lines));
  if (expectsDeviceCode) {
    if (llvm::all_of(objectsIn(built), [](const ObjectFacts *object) { return object->code.empty(); }))
      return ValidationStep::failed("the build compiled none of the CUDA code; turn it on with --build CMD");
    if (std::vector<std::string> lines = builtByOthers(built, toolkit, copy); !lines.empty())
      return ValidationStep::failed(
          fmt::format("the build chose its own nvcc, not {}; point it there with --build CMD", toolkit.nvcc.str()),
          std::move(lines));
  }
  const auto libraries =
      llvm::count_if(built, [](auto &each) { return each.second.kind == BinaryKind::SharedLibrary; });
  return ValidationStep::passed(fmt::format("inspected {}{}", counted(built.size(), "built file"),
                                            libraries ? "; no shared library lacks a CUDA symbol" : ""));
}

DeviceCode usualCode(const BuiltFiles &built, const Toolkit &toolkit) {
  std::set<std::vector<DeviceImage>> ofDeviceRuntime;
  for (const ObjectFacts &object : toolkitLibrary(toolkit, "libcudadevrt.a"))
    for (const DeviceCode &code : object.code)
      ofDeviceRuntime.insert(code.images);

  // A device link keeps no PTX, and a program also holds the code of libraries: objects and their rdc code say more.
  std::map<std::vector<DeviceImage>, std::tuple<bool, bool, int>> weights;
  for (const ObjectFacts *object : objectsIn(built)) {
    for (const DeviceCode &code : object->code) {
      if (code.images.empty() || (object->kind != BinaryKind::Object && ofDeviceRuntime.contains(code.images)))
        continue;
      auto &[isRelocatable, isInObject, units] = weights[code.images];
      isRelocatable |= code.relocatable;
      isInObject |= object->kind == BinaryKind::Object;
      ++units;
    }
  }
  const auto heaviest = std::ranges::max_element(weights, {}, [](const auto &each) {
    // nvcc's own link step adds a unit without PTX, even to a program of one source.
    return std::pair(each.second, each.first.size());
  });
  if (heaviest == weights.end())
    return {};
  return {.relocatable = std::get<0>(heaviest->second), .images = heaviest->first};
}

} // namespace culift
