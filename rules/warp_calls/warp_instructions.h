#pragma once

#include "model/files.h"
#include "model/source_facts.h"

#include <string>
#include <vector>

namespace culift {

/// A shfl or vote of inline PTX without .sync.
struct WarpInstruction {
  std::string name;  ///< "shfl.up.b32".
  Span opcode;       ///< "shfl" or "vote", in its string literal.
  Span semicolon;    ///< Nowhere if a macro supplies it.
  std::string guard; ///< "p" or "!p", for an instruction under @p.
  Span guardStart;
  bool followsBranch = false; ///< The statement has branches of its own, which may part the lanes.
};

/// `statement` is an Assembly reference. An instruction may be spread over several literals.
std::vector<WarpInstruction> unsyncedInstructionsIn(const Files &files, const Reference &statement);

} // namespace culift
