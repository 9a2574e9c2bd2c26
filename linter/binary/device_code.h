#pragma once

#include "binary/bytes.h"
#include "model/binary_facts.h"

#include <vector>

namespace culift {

/// Turns the fatbins of one file into facts. Headers give every architecture for next to nothing, but symbols and the
/// release of machine code need an image unpacked, and NVIDIA's libraries unpack to gigabytes. So one image of each
/// unit is read, smallest first, until a budget is spent.
class DeviceCodeReader {
public:
  explicit DeviceCodeReader(uint64_t budget) : wholeProgramBudget_(budget), relocatableBudget_(budget * 16) {}

  /// Appends the units of a section or a .fatbin file. Damage to one hides no other.
  llvm::Error read(const Bytes &bytes, bool relocatable, std::vector<DeviceCode> &units);

private:
  uint64_t wholeProgramBudget_;
  /// Larger, because the symbols of relocatable code decide whether it links.
  uint64_t relocatableBudget_;
};

void sortSymbols(DeviceCode &code);

} // namespace culift
