#pragma once

#include "model/source_facts.h"
#include "rules/rule.h"

namespace culift {

/// Whether the texture whose mode is written at `write` is bound again before any kernel can read it. A reference
/// took up its modes at each launch, whereas an object is given them once, when it is made.
bool isBoundBeforeNextLaunch(const Project &project, const Unit &unit, const Reference &write);

} // namespace culift
