#pragma once

#include "model/build_facts.h"
#include "model/source_facts.h"
#include "program/project.h"

#include <map>
#include <span>
#include <vector>

namespace culift {

/// Leads from a command to the units that it compiles.
class StepUnits {
public:
  explicit StepUnits(const Project &project) {
    for (const Unit &unit : project.sources.units)
      for (const size_t step : unit.steps)
        units_[&project.build.steps[step]].push_back(&unit);
  }

  std::span<const Unit *const> of(const Step &step) const {
    const auto found = units_.find(&step);
    return found == units_.end() ? std::span<const Unit *const>() : found->second;
  }

private:
  std::map<const Step *, std::vector<const Unit *>> units_;
};

} // namespace culift
