#pragma once

#include "rules/api/fixes/fixer.h"

namespace culift {

/// Leaves the use as it is, and includes the header of rules/api/assets that defines the name again.
void fixBySupportHeader(const ApiFixer &fixer);

/// Gives the project the support headers that the findings' fixes include. A removed header's successor gets what the
/// files of `users` spell.
void supplySupportHeaders(const Project &project, std::vector<Finding> &findings, const std::set<Path> &users = {});

} // namespace culift
