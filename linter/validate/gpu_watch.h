#pragma once

#include "machine/toolkits.h"
#include "validate/runner.h"

namespace culift {

/// What assets/watch.cpp saw of one run, over all its processes.
struct GpuTrace {
  struct Copy {
    size_t bytes = 0;
    std::string start;  ///< The first few megabytes.
    std::string kernel; ///< The last one launched before it.
  };
  bool isWatched = false; ///< Whether any process used CUDA under the watch.
  size_t launches = 0;
  std::vector<Copy> copies;
  std::string fault; ///< The first.
  std::set<std::string> failedCalls;
  std::map<std::string, double> kernelSeconds;
};

class GpuWatch {
public:
  /// Skipped if the toolkit has no CUPTI.
  ValidationStep build(Runner &runner, const Toolkit &toolkit, Path folder, const Environment &environment);
  bool isReady() const { return !library_.empty(); }
  /// The variables under which the next run is watched.
  Environment begin(Environment environment);
  GpuTrace end() const;

private:
  Path library_, records_;
  int runs_ = 0;
};

} // namespace culift
