#include "build_fuzzing.h"
#include "builds/cmake/read_cmake.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace culift;
  // A file that never mentions CUDA is not evaluated.
  const FuzzedProject project("CMakeLists.txt", data, size, "# cuda\n");
  project.requireTrueOrigins(readCMake(project.context()));
  return 0;
}
