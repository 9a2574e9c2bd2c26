#pragma once

#include "model/settings.h"
#include "source/job.h"
#include "source/plan/include_search.h"
#include "text/file_index.h"

namespace culift {

struct PlannedUnit {
  ParseJob job;
  Condition condition;
  std::vector<size_t> steps;
  std::vector<Path> closure; ///< Every project file that the job may read, unless an include is computed.
  std::shared_ptr<const ResolvedIncludes> includes;
};

struct UnitPlan {
  std::vector<PlannedUnit> units;
  std::vector<Gap> gaps;
};

/// Decides what to parse: each source once for every way of compiling it that it can tell apart, then the sources and
/// headers that nothing covers. Files that cannot involve CUDA are left out.
UnitPlan planUnits(const Settings &settings, const Files &files, const Inventory &inventory, const BuildFacts &build);

} // namespace culift
