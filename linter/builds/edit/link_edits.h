#pragma once

#include "builds/edit/list_edits.h"
#include "model/finding.h"
#include "program/device_links.h"
#include "program/project.h"

namespace culift {

/// Adds objects, or the archives that hold them, to the command of `step` and to its rule's prerequisites.
std::optional<Edits> addObjects(const Project &project, const Step &step, const Condition &condition,
                                std::span<const LinkItem *const> objects);

/// Puts relocatable objects of a host link through a device link: the one that it has, or a new one.
std::optional<Edits> deviceLinkObjects(const Project &project, const LinkGraph &graph, const Link &link,
                                       std::span<const LinkItem *const> objects);

} // namespace culift
