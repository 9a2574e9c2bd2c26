#pragma once

#include "rules/architectures/plan.h"
#include "rules/rule.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace culift {

/// Sets the severity, the message and the release of a finding. `names` is "sm_52", or "compute_52 and sm_52".
using DescribeArchitecture =
    llvm::function_ref<void(Finding &finding, const ArchitectureName &name, const std::string &names)>;

/// One finding, with its fix, for each place where an architecture of that standing was written.
std::vector<Finding> findArchitectures(const Project &project, Standing standing, DescribeArchitecture describe);

} // namespace culift
