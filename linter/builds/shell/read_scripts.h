#pragma once

#include "builds/reading.h"

namespace culift {

namespace make {
class Makefiles;
}
namespace shell {
struct Call;
}

/// The makefile is read by itself as well, so this is empty unless the script gives it something.
Reading followMake(const BuildContext &context, make::Makefiles &makefiles, Path script, const shell::Call &call,
                   const Condition &condition);

/// Reads each shell script that no recipe or other script runs.
Reading readScripts(const BuildContext &context);

const BuildSyntax &shellSyntax(Path file);

} // namespace culift
