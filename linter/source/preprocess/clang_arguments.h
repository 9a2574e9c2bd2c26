#pragma once

#include "source/job.h"

namespace culift {

/// Makes Clang preprocess as the target's nvcc would, for the host (`architecture` 0) or one GPU.
std::vector<std::string> clangArgumentsFor(const ParseJob &job, int architecture);

} // namespace culift
