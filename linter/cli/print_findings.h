#pragma once

#include "cli/request.h"
#include "model/files.h"

namespace culift {

/// Prints the findings and their summary to standard output, in the format asked for.
Outcome printFindings(const Request &request, const Files &files, const std::vector<Finding> &findings);

} // namespace culift
