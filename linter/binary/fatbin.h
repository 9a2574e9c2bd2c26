#pragma once

#include "binary/bytes.h"
#include "model/binary_facts.h"

#include <vector>

namespace culift {

struct FatbinEntry {
  enum class Packing { None, Lz4, Zstd, Opaque };

  DeviceImage image;
  Packing packing = Packing::None;
  Bytes payload;
  uint64_t unpackedSize = 0;
};

/// The entries of one container, which nvcc writes for each unit.
using Fatbin = std::vector<FatbinEntry>;

bool startsWithFatbin(std::string_view start);

/// Appends the containers that follow one another in a section or a .fatbin file, from their headers alone.
/// Those before any damage are kept.
llvm::Error readFatbins(const Bytes &bytes, std::vector<Fatbin> &fatbins);

llvm::Expected<Bytes> unpack(const FatbinEntry &entry);

} // namespace culift
