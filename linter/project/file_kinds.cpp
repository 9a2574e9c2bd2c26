#include "project/file_kinds.h"

#include <algorithm>
#include <array>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/FileSystem.h>

namespace culift {
namespace {

constexpr auto kBuildExtensions = std::to_array<std::string_view>(
    {".mk", ".mak", ".make", ".cmake", ".am", ".ac", ".sh", ".bash", ".vcxproj", ".props"});
constexpr auto kTopBuildFiles = std::to_array<std::string_view>(
    {"Makefile", "makefile", "GNUmakefile", "CMakeLists.txt", "meson.build", "setup.py", "configure.ac"});

} // namespace

SourceKind sourceKindOf(Path file) {
  return llvm::StringSwitch<SourceKind>(file.extension())
      .Case(".c", SourceKind::CSource)
      .CaseLower(".cu", SourceKind::CudaSource)
      .CasesLower({".c", ".cc", ".cpp", ".cxx", ".c++"}, SourceKind::CxxSource)
      .CaseLower(".cuh", SourceKind::CudaHeader)
      .CasesLower({".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tpp"}, SourceKind::Header)
      .Default(SourceKind::None);
}

bool isSourceFile(Path file) { return sourceKindOf(file) != SourceKind::None; }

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
