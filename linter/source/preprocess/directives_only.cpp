#include "source/preprocess/directives_only.h"

#include <clang/Basic/FileEntry.h>

namespace culift {
namespace {

namespace scan = clang::dependency_directives_scan;

struct Scanned {
  llvm::SmallVector<scan::Token, 0> tokens;
  llvm::SmallVector<scan::Directive, 0> directives; ///< They point into the tokens.
  bool hasFailed = false;
};

Scanned scanFile(const Files &files, Path file) {
  Scanned scanned;
  scanned.hasFailed = clang::scanSourceForDependencyDirectives(files.text(file), scanned.tokens, scanned.directives);
  return scanned;
}

} // namespace

std::optional<llvm::ArrayRef<scan::Directive>> DirectivesOnly::operator()(clang::FileEntryRef file) {
  const Path path(file.getName());
  if (llvm::is_contained(whole_, path))
    return std::nullopt;
  const Scanned &scanned = files_.derived(path, scanFile);
  return scanned.hasFailed ? std::nullopt : std::optional(llvm::ArrayRef(scanned.directives));
}

} // namespace culift
