#pragma once

#include "model/source_facts.h"
#include "rules/rule.h"

#include <vector>

#include <llvm/Support/Error.h>

namespace culift {

/// One reading of a device-side cudaDeviceSynchronize: a header is read by many units, and a macro is used often.
struct WaitUse {
  const Unit *unit = nullptr;
  const Reference *reference = nullptr;
};

/// Rids all of `uses`, which share one spelling, of their wait. The error is the reason and a sketch.
llvm::Expected<Fix> removeWait(const Project &project, const std::vector<WaitUse> &uses);

} // namespace culift
