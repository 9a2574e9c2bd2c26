#pragma once

#include "cli/analysis.h"
#include "fix/fixer.h"

#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

namespace culift {

/// A project with its fixes worked out, and nothing written yet.
struct FixedProject {
  FixResult result;
  Analysis analysis; ///< Of the fixed text. Its findings are in `result.left`.
};

FixedProject fixInMemory(const Request &request, const FixOptions &options);

/// A line for each fix, the GPUs that are lost, and a total. `verb` is "fixed" or "would fix".
void writeFixes(llvm::raw_ostream &out, const FixResult &result, std::string_view verb);

/// Prints the fixes and the findings that are left, in the format asked for. `extra` goes into a JSON document.
Outcome printFixed(const Request &request, const FixedProject &project, bool isWritten, llvm::json::Object extra = {});

} // namespace culift
