#pragma once

#include "cli/subcommand.h"

namespace culift {

/// Parses the arguments and runs the subcommand that they name.
llvm::Expected<Outcome> runCommandLine(int argc, const char *const *argv, const std::vector<Subcommand> &commands);

} // namespace culift
