#pragma once

#include "model/finding.h"
#include "model/traced_text.h"

#include <map>
#include <string>
#include <vector>

namespace culift {

/// What rules need to know of a CMake target beyond its commands.
struct CMakeTarget {
  std::string name;
  Span declaration;  ///< The whole add_executable, add_library or cuda_add_* call.
  Span nameArgument; ///< As written there, so that a new call can repeat it.
  bool usesFindCuda = false;
  /// Those that are set, or taken from a CMAKE_* variable, and TYPE. For a FindCUDA target,
  /// CUDA_SEPARABLE_COMPILATION is the variable of that name as it stood at the call.
  std::map<std::string, TracedText> properties;
  /// As given to target_link_libraries: "CUDA::nvToolsExt".
  std::vector<TracedText> linkItems;
};

struct CMakeFacts {
  struct FindCudaCall {
    Span span;
    Condition condition;
    /// Whether CMP0146 is NEW under a CMake that knows it, which takes the module away.
    bool moduleRemoved = false;
    Span policyOrigin;
  };

  /// Where the project turns the target toolkit down: a find_package() for another release, or a version test that
  /// leads to a fatal error.
  struct Refusal {
    Span span;
    /// What to delete from a find_package() so that it takes newer releases: EXACT, or the end of a range.
    Span upperBound;
    Condition condition;
    std::string missingFile; ///< Set for a required search of something that has left the toolkit.
  };

  Path topFile;
  /// The lower bound of the top file's cmake_minimum_required: "3.18". Empty if it has none.
  TracedText minimumVersion;
  std::vector<FindCudaCall> findCudaCalls;
  std::vector<Refusal> refusals;
  /// Where FindCUDA is asked for the machine's own GPUs.
  std::vector<Refusal> gpuDetections;
};

} // namespace culift
