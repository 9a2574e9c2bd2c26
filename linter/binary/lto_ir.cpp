#include "binary/lto_ir.h"

#include "knowledge/binary_interface.h"

#include <llvm/Support/Endian.h>

namespace culift {

std::optional<DeviceCode> readLtoHeader(std::string_view start) {
  namespace endian = llvm::support::endian;
  constexpr uint32_t kMagic = 0x7F4E43ED;
  constexpr size_t kVersionOffset = 4;
  constexpr size_t kArchitectureOffset = 26; // As __CUDA_ARCH__ spells it.
  if (start.size() < kArchitectureOffset + 2 || endian::read32le(start.data()) != kMagic)
    return std::nullopt;
  const DeviceImage image{
      .kind = DeviceImage::Kind::Lto,
      .architecture = endian::read16le(start.data() + kArchitectureOffset) / 10,
      .codeVersion = {static_cast<uint8_t>(start[kVersionOffset]), static_cast<uint8_t>(start[kVersionOffset + 1])}};
  return DeviceCode{.relocatable = true, .release = releaseThatWrites(image), .images = {image}};
}

} // namespace culift
