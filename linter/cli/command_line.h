#pragma once

#include "cli/subcommand.h"

namespace culift {

/// In the order in which help lists them.
std::vector<Subcommand> allCommands();

/// Parses the arguments and runs the subcommand that they name.
llvm::Expected<Outcome> runCommandLine(int argc, const char *const *argv, const std::vector<Subcommand> &commands);

} // namespace culift
