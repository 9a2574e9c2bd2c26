#pragma once

#include "model/files.h"
#include "model/finding.h"

namespace culift {

/// Widens the edits that delete a source's statements over what would be left without a purpose: the comment beside
/// or above them, and a conditional that holds nothing else.
void removeDebris(const Files &files, Fix &fix);

} // namespace culift
