#pragma once

#include "builds/edit/list_edits.h"
#include "program/link_graph.h"

namespace culift {

/// Sets a property of the step's CMake target to ON, where it was written or else below the target.
std::optional<Edit> switchPropertyOn(const Files &files, const Step &step, const std::string &property);

/// What a CMake target needs for a device link once the targets of these objects have separate compilation. Nothing if
/// no property gives it one.
std::optional<Edits> deviceLinkInCMake(const Files &files, const Link &link, std::span<const LinkItem *const> objects);

} // namespace culift
