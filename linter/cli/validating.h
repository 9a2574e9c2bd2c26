#pragma once

#include "cli/fixing.h"
#include "cli/validation_flags.h"

namespace culift {

/// Validates, with progress on standard error.
llvm::Expected<Validation> validateFixes(const Request &request, const ValidationOptions &options,
                                         const FixedProject &project);

/// Prints the fixes, what is left and the steps. Returns what the findings alone make of the exit status.
Outcome printValidation(const Request &request, const FixedProject &project, const Validation &validation,
                        bool isWritten);

/// An error if `--require-gpu` was not met.
llvm::Error checkGpuRequirement(const ValidationFlags &flags, const Validation &validation);

} // namespace culift
