#pragma once

#include "model/files.h"
#include "source/job.h"

namespace culift {

/// Reads one file as the host compiler and each device pass would, then again with the macros set that hide code.

ParseResult parseUnit(const ParseJob &job, const Files &files);

} // namespace culift
