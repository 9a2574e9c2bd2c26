#pragma once

#include "validate/comparison.h"
#include "validate/gpu_watch.h"

namespace culift {

/// All that one run of the project's command showed.
struct Observation {
  std::string output;
  bool isOutputCut = false;
  std::map<std::string, std::string> files; ///< That it wrote, by their path in the project.
  GpuTrace gpu;
  double seconds = 0;
};

struct Difference {
  ValidationStep step;
  std::string kernel; ///< The one to look at first, if any.
};

/// `old` and `again` are two runs of the old program, from which it is learnt what varies by itself.
Difference compareResults(const Observation &old, const Observation &again, const Observation &now,
                          const Leeway &leeway);

/// Each side is judged by its runs' best time.
ValidationStep compareTimes(std::span<const Observation> old, std::span<const Observation> now);

} // namespace culift
