#pragma once

#include "rules/rule.h"

namespace culift {

/// The nvcc options that the target rejects (errors) or deprecates (warnings), with their fixes.
std::vector<Finding> findOldOptions(const Project &project, Severity severity);

} // namespace culift
