#pragma once

#include "model/finding.h"

#include <span>

namespace culift {

/// Findings that one decision deals with, in the order of their places. They share rule, severity and kind of fix.
using Cause = std::vector<const Finding *>;

/// Where one rule has many notes, the first takes the others as related places, so that they bury nothing.
std::vector<Finding> withNotesFolded(std::span<const Finding> findings);

enum class Grouping { ByName, ByRule };

/// By name, each of the toolkit's names is a cause of its own. The causes are in the order of their first places.
std::vector<Cause> causesOf(std::span<const Finding> findings, Grouping grouping = Grouping::ByName);

} // namespace culift
