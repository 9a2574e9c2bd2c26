#pragma once

#include "rules/prebuilt/binary_uses.h"

#include <set>

namespace culift {

/// The members of a linked archive that the linker will leave out, since nothing names what they define. The link's
/// own sources are not compiled yet, so their words stand in for their symbols. In doubt a member counts as used.
std::set<const ObjectFacts *> unusedMembers(const Project &project, const BinaryUse &archive);

} // namespace culift
