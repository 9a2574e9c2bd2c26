#include "binary/binary_file.h"
#include "knowledge/binary_interface.h"

#include <tuple>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace culift;
  // Without a folder, the names in a thin archive are never opened.
  const BinaryFile file = readBinary(Bytes(std::string(data, data + size)), Path());
  for (const ObjectFacts &object : file.objects) {
    std::ignore = ageOf(object).str();
    for (const DeviceImage &image : object.images())
      std::ignore = image.runsOn(image.architecture) && image.name().empty();
  }
  return 0;
}
