#pragma once

#include "rules/analysis/link_graph.h"
#include "rules/rewrite/list_edits.h"

namespace culift {

/// Turns separate compilation on for a step: -dc, -rdc=true, or the build system's own setting for it.
std::optional<Edit> enableRdc(const Files &files, const Step &step);

/// Whether `edit`, which enableRdc() made for `model`, turns it on for `step` too.
bool sharesRdcEdit(const Step &model, const Edit &edit, const Step &step);

/// Gives nvcc one more option in a step.
std::optional<Edit> addNvccOption(const Files &files, const Step &step, const std::string &option);

/// Passes -x cu to nvcc, unless the command also takes objects, which that would turn into sources.
std::optional<Fix> compileAsCuda(const Files &files, const Step &step);

/// Sets a property of the step's CMake target to ON, where it was written or else below the target.
std::optional<Edit> switchPropertyOn(const Files &files, const Step &step, const std::string &property);

/// What a CMake target needs for a device link once the targets of these objects have separate compilation. Nothing if
/// no property gives it one.
std::optional<Edits> deviceLinkInCMake(const Files &files, const Link &link, std::span<const LinkItem *const> objects);

} // namespace culift
