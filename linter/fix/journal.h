#pragma once

#include "fix/file_change.h"

#include <span>
#include <vector>

#include <llvm/Support/Error.h>

namespace culift {

/// The record of a write in progress: each file's name, old text and new text.
std::string encodeJournal(Path root, std::span<const FileChange> changes);
llvm::Expected<std::vector<FileChange>> decodeJournal(Path root, std::string_view journal);

} // namespace culift
