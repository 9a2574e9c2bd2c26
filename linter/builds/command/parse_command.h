#pragma once

#include "model/build_facts.h"
#include "model/files.h"

#include <optional>
#include <vector>

namespace culift {

/// Nothing if the program is no compiler, linker or archiver, or is only asked a question. The words of response files
/// and of NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS are put among the step's own, each with its origin.
std::optional<Step> parseCommand(Command command, const Files &files, std::vector<Gap> &gaps);

} // namespace culift
