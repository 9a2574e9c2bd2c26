#pragma once

#include "validate/step.h"

namespace culift {

struct Leeway {
  /// Two floating-point numbers are equal if they differ by at most this, times the larger one if that exceeds 1.
  double tolerance = 1e-4;
  /// A regular expression for lines to leave out, such as timings. Empty for none.
  std::string ignoredLines;
};

/// Compares what a program printed before and after the upgrade. What differs in `again`, a second run of the old
/// program, is left out, and so are times, rates, addresses and versions. Skipped if nothing was printed.
ValidationStep compareOutputs(std::string_view baseline, std::string_view again, std::string_view upgraded,
                              const Leeway &leeway);

} // namespace culift
