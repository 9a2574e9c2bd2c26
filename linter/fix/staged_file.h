#pragma once

#include "model/path.h"

#include <llvm/Support/Error.h>

namespace culift {

/// Where the next text of `file` waits: in the same folder, under a name that a later run can work out.
Path stagingPlaceOf(Path file);

/// Writes `text` there and flushes it. It gets the mode, owner and extended attributes of `file`, or `newMode` less
/// the umask if there is no such file.
llvm::Error stage(Path file, std::string_view text, unsigned newMode = 0666);

/// Puts the staged text in the place of `file`, in one step.
llvm::Error commitStaged(Path file);

void discardStaged(Path file);

} // namespace culift
