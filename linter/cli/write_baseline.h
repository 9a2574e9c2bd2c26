#pragma once

#include "cli/request.h"

namespace culift {

/// Entries that this run could not have found, in other paths or of other rules, stay.
llvm::Expected<Outcome> writeBaseline(const Request &request, Path file);

} // namespace culift
