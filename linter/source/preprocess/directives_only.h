#pragma once

#include "model/files.h"

#include <clang/Lex/DependencyDirectivesScanner.h>

namespace culift {

/// Makes a preprocessor see nothing of a file but its directives, which takes a fraction of the time. Clang then drops
/// the conditionals that hold no directive, so the files in `whole` are read as usual.
class DirectivesOnly : public clang::DependencyDirectivesGetter {
public:
  DirectivesOnly(const Files &files, llvm::ArrayRef<Path> whole) : files_(files), whole_(whole) {}

  std::unique_ptr<DependencyDirectivesGetter> cloneFor(clang::FileManager &) override {
    return std::make_unique<DirectivesOnly>(files_, whole_);
  }
  std::optional<llvm::ArrayRef<clang::dependency_directives_scan::Directive>>
  operator()(clang::FileEntryRef file) override;

private:
  const Files &files_;
  llvm::ArrayRef<Path> whole_;
};

} // namespace culift
