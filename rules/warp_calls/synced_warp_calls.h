#pragma once

#include "knowledge/table.h"
#include "rules/warp_calls/warp_instructions.h"
#include "rules/warp_calls/warp_masks.h"

#include <llvm/Support/Error.h>

namespace culift {

/// The edits that give a call, a row of warp-calls.tsv, its successor's name and the mask. The error says why not.
llvm::Expected<std::vector<Edit>> syncCall(const Files &files, const Reference &call, const Row &row,
                                           const WarpMask &mask);

/// The same for an instruction of the inline PTX `statement`.
llvm::Expected<std::vector<Edit>> syncInstruction(const Files &files, const Reference &statement,
                                                  const WarpInstruction &instruction, const WarpMask &mask);

} // namespace culift
