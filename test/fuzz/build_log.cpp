#include "machine/log_causes.h"

#include <cstdint>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  culift::causesIn(std::string(data, data + size), {13, 0});
  return 0;
}
