#pragma once

#include "builds/target_machine.h"

namespace culift {

/// Fills in each ${{ ... }} of a GitHub workflow. `values` has keys such as "matrix.cuda"; other names are unknown.
TracedText withExpressions(const TracedText &text, const Environment &values);

/// Decides an `if`, written with or without the braces.
std::optional<bool> conditionHolds(const TracedText &condition, const Environment &values);

} // namespace culift
