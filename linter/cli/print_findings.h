#pragma once

#include "cli/request.h"
#include "report/report.h"

namespace culift {

/// Says on standard error why, if that is a file that could not be read.
Outcome outcomeOf(const Request &request, const std::vector<Finding> &findings);

/// Prints the findings and their summary to standard output, in the format asked for. The members of `extra` go
/// into a JSON document, and `unlisted` comes from the Analysis.
Outcome printFindings(const Request &request, const Files &files, const std::vector<Finding> &findings,
                      llvm::json::Object extra = {}, const Unlisted &unlisted = {});

/// As printFindings, with a count for each rule: in place of the findings in text, and beside them in JSON.
Outcome printStatistics(const Request &request, const Files &files, const std::vector<Finding> &findings,
                        const Unlisted &unlisted);

} // namespace culift
