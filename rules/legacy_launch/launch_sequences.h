#pragma once

#include "model/source_facts.h"

#include <vector>

namespace culift {

/// The calls of one launch through cudaConfigureCall, cudaSetupArgument and cudaLaunch, in the order written.
struct LaunchSequence {
  const Function *function = nullptr; ///< Null if the calls are spread over several, or lack a start or an end.
  std::vector<const Reference *> calls;
};

/// The whole sequences, then one for all the calls of each file that belong to none.
std::vector<LaunchSequence> launchSequences(const Unit &unit);

} // namespace culift
