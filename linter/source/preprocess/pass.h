#pragma once

#include "model/files.h"
#include "source/job.h"

#include <functional>

namespace culift {

/// What one compiler pass sees. `Passes` are left empty: the caller knows which pass this was.
struct PassResult {
  /// Includes and macro tests always; the rest only if the pass was parsed.
  Unit unit;
  std::vector<Gap> gaps;
  uint64_t fingerprint = 0;   ///< Equal for passes that see the same tokens.
  uint64_t watchedPlaces = 0; ///< Equal for passes that meet the same watched names in the same places.
  bool looksAtArchitecture = false;
  std::vector<int> architectureBounds; ///< The numbers in the conditions that used the value of __CUDA_ARCH__.
  bool includesToolkit = false;
  bool isForOtherVendor = false;
  bool hitErrorDirective = false;
  std::vector<HidingMacros> hidingMacros;
};

/// Preprocesses the job for the host (`architecture` 0) or one GPU, and parses it if `shouldParse` says so.
PassResult runPass(const ParseJob &job, int architecture, const Files &files,
                   const std::function<bool(const PassResult &)> &shouldParse);

} // namespace culift
