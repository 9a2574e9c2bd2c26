#pragma once

#include "rules/device_waits/kernel_split.h"

namespace culift {

/// The edits that define the second kernel and launch it into cudaStreamTailLaunch.
llvm::Expected<std::vector<Edit>> tailLaunchEdits(const Files &files, const Wait &wait, const Split &split);

/// The second kernel's name, and "int *cells" for a variable.
std::string continuationName(const Files &files, const Function &kernel);
std::string declarationOf(const Variable &variable);

} // namespace culift
