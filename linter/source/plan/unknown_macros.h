#pragma once

#include "source/plan/unit_plan.h"

namespace culift {

/// Fills in ParseJob::unknownMacros: those whose value the build does not tell, the reserved names that configuring
/// defines, and, where no build file covers a unit, those that most CUDA sources are compiled with.
void noteUnknownMacros(const Files &files, const BuildFacts &build, std::vector<PlannedUnit> &units);

} // namespace culift
