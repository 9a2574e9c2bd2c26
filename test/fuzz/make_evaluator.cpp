#include "build_fuzzing.h"
#include "builds/make/read_make.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace culift;
  const FuzzedProject project("Makefile", data, size);
  project.requireTrueOrigins(readMake(project.context()));
  return 0;
}
