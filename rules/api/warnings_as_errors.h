#pragma once

#include "model/finding.h"
#include "program/project.h"

namespace culift {

struct Unit;

/// Makes a deprecation that the upgrade brings an error, if the unit is compiled so that it stops the build.
void weighWarningsAsErrors(const Project &project, const Unit &unit, Finding &finding);

} // namespace culift
