#pragma once

#include "model/files.h"
#include "rules/legacy_launch/launch_sequences.h"

#include <llvm/Support/Error.h>

namespace culift {

/// Turns the sequence into one call of cudaLaunchKernel, which copies the same bytes and returns a status as
/// cudaLaunch did. The error says why it cannot.
llvm::Expected<Fix> toLaunchKernel(const Files &files, const Unit &unit, const LaunchSequence &sequence);

/// The same call for a person to finish, with the values that the sequence spells out.
std::string launchKernelSketch(const Files &files, const LaunchSequence &sequence);

} // namespace culift
