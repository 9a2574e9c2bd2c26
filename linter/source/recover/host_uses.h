#pragma once

#include "model/files.h"
#include "model/source_facts.h"
#include "source/preprocess/token_stream.h"

namespace culift {

/// Sets `isSeenByHost` in the choices of a host pass.
void noteHostUses(std::span<ArchitectureChoice> choices, const TokenStream &tokens, const Files &files);

} // namespace culift
