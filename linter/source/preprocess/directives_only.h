#pragma once

#include "model/files.h"

#include <clang/Lex/DependencyDirectivesScanner.h>

namespace culift {

/// Makes a preprocessor see nothing of a file but its directives, which takes a fraction of the time.
class DirectivesOnly : public clang::DependencyDirectivesGetter {
public:
  explicit DirectivesOnly(const Files &files) : files_(files) {}

  std::unique_ptr<DependencyDirectivesGetter> cloneFor(clang::FileManager &) override {
    return std::make_unique<DirectivesOnly>(files_);
  }
  std::optional<llvm::ArrayRef<clang::dependency_directives_scan::Directive>>
  operator()(clang::FileEntryRef file) override;

private:
  const Files &files_;
};

} // namespace culift
