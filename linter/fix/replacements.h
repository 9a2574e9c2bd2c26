#pragma once

#include "fix/diff.h"

namespace culift {

/// The YAML that clang-apply-replacements takes. An error if a new line is not UTF-8, which YAML cannot hold.
llvm::Expected<std::string> replacementsOf(std::span<const FileChange> changes);

} // namespace culift
