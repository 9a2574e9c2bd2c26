#include "project/file_kinds.h"

#include <algorithm>
#include <array>

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

namespace culift {
namespace {

constexpr auto kSourceExtensions = std::to_array<std::string_view>(
    {".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tpp"});
constexpr auto kBuildExtensions = std::to_array<std::string_view>(
    {".mk", ".mak", ".make", ".cmake", ".am", ".ac", ".sh", ".bash", ".vcxproj", ".props"});
constexpr auto kTopBuildFiles = std::to_array<std::string_view>(
    {"Makefile", "makefile", "GNUmakefile", "CMakeLists.txt", "meson.build", "setup.py", "configure.ac"});

} // namespace

bool isSourceFile(Path file) {
  return llvm::is_contained(kSourceExtensions, llvm::StringRef(file.extension()).lower());
}

bool isTopBuildFile(Path file) { return llvm::is_contained(kTopBuildFiles, file.name()); }

bool isBuildFile(Path file) {
  return isTopBuildFile(file) || llvm::is_contained(kBuildExtensions, file.extension()) ||
         (llvm::StringRef(file.name()).starts_with_insensitive("makefile") && !isSourceFile(file));
}

bool startsBuild(Path folder) {
  return std::ranges::any_of(kTopBuildFiles,
                             [&](std::string_view name) { return llvm::sys::fs::exists((folder / name).str()); });
}

} // namespace culift
