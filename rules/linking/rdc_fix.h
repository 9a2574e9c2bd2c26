#pragma once

#include "program/link_graph.h"
#include "rules/rule.h"

namespace culift {

/// Gives `finding` the fix that turns separate compilation on for `steps`, with the device links that every program
/// then needs. Where that cannot be done, or would break a link, it gets the reason instead.
void proposeRdc(Finding &finding, const Project &project, const LinkGraph &graph, std::span<const Step *const> steps);

} // namespace culift
