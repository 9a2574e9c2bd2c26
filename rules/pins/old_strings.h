#pragma once

#include "rules/rule.h"

namespace culift::rules {

/// The strings of Python and Cython files that old-strings.tsv lists for the rule, one finding for each file and row.
std::vector<Finding> findOldStrings(const Project &project, std::string_view rule);

} // namespace culift::rules
