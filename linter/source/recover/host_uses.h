#pragma once

#include "model/files.h"
#include "model/source_facts.h"
#include "source/preprocess/token_stream.h"
#include "source/recover/declaration_outline.h"

namespace culift {

/// Sets `isSeenByHost` in the choices of a host pass.
void noteHostUses(std::span<ArchitectureChoice> choices, const TokenStream &tokens, const Outline &outline,
                  const Files &files);

} // namespace culift
