#pragma once

#include "model/files.h"

#include <string_view>

namespace culift {

/// Whether a name is made of ordinary words, like `texture` or `any`, so that only its context makes it CUDA's.
bool isOrdinaryName(std::string_view name);

/// Whether a word shows by itself that a file may use a watched name.
bool isTelltaleWord(std::string_view word);

/// Whether inline PTX has an instruction that some architecture lacks.
bool hasLimitedInstruction(std::string_view text);

/// Whether the file spells anything of CUDA's, in whichever branch.
bool mayInvolveCuda(const Files &files, Path file);

} // namespace culift
