#pragma once

#include "code/prerequisites.h"
#include "machine/log_causes.h"

namespace culift {

/// Gives the draft, whose finding stands on the line of the error, the fix for that cause if there is one. It is only
/// a proposal until the compiler has accepted it.
void proposeFix(const Project &project, const LogCause &cause, std::string_view diagnostic, Draft &draft);

} // namespace culift
