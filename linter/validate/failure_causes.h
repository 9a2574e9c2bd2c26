#pragma once

#include "model/files.h"
#include "model/finding.h"

namespace culift {

/// The first few lines of a failed command's output that report an error; if none does, the last few.
std::vector<std::string> tellingLines(std::string_view output);
/// Each known cause that the output shows, and its remedy.
std::vector<std::string> namedCauses(std::string_view output, Version toolkit);
/// Both of those.
std::vector<std::string> diagnose(std::string_view output, Version toolkit);

/// Whether a program printed an error which means that its kernels cannot run on this GPU and driver.
bool showsKernelsDidNotRun(std::string_view output, Version toolkit);

/// The findings that a build's errors point at: by place or by subject, else by the kind of error.
std::vector<Finding> findingsBehind(std::string_view output, Version toolkit, const Files &files,
                                    const std::vector<Finding> &findings);

} // namespace culift
