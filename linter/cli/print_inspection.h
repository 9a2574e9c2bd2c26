#pragma once

#include "model/binary_facts.h"

#include <llvm/Support/raw_ostream.h>

namespace culift {

struct Inspection {
  std::string name; ///< As typed.
  BinaryFile binary;
};

/// Without `allSymbols`, of the host symbols only those needed from CUDA are given, and text shortens long lists.
void writeInspections(llvm::raw_ostream &out, const std::vector<Inspection> &inspections, bool allSymbols);
void writeInspectionsAsJson(llvm::raw_ostream &out, const std::vector<Inspection> &inspections, bool allSymbols);

} // namespace culift
