#pragma once

#include "model/build_facts.h"
#include "model/finding.h"
#include "program/project.h"

namespace culift {

/// A fix is merged before the upgrade, so the toolkit being left must go on building for the GPUs of today. This
/// puts the statements that name them under a test of the toolkit, with the fixed text as the other branch. Where no
/// such test can be written, the fix gets an assumption. `steps` has one that each finding reaches.
void keepOldGpus(const Project &project, std::span<Finding> findings, std::span<const Step *const> steps);

} // namespace culift
