#include "model/file_kinds.h"

#include <algorithm>
#include <array>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/FileSystem.h>

namespace culift {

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

} // namespace culift
