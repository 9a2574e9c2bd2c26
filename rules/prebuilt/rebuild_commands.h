#pragma once

#include "rules/prebuilt/binary_uses.h"

// Commands for the user to paste into a shell in the working directory. None deletes a file.
namespace culift {

/// Makes make run those recipes, all of one build, whatever the times of their targets.
std::string remakeCommand(const std::vector<const Step *> &steps);

/// Builds a file like the prebuilt one of `use` for the target. SOURCES stands for what the file does not name.
std::string compileCommand(const Project &project, const BinaryUse &use, const ObjectFacts &faulty);

} // namespace culift
