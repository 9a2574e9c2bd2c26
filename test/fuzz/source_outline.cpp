#include "build_fuzzing.h"
#include "source/plan/device_outline.h"
#include "source/preprocess/pass.h"

// The outlines that choose what is parsed. Clang's parser is left out: it runs in a process that may crash.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace culift;
  const FuzzedProject project("main.cu", data, size);
  outlineDeviceCode(project.files, project.file, {});
  const ParseJob job{.file = project.file,
                     .language = Language::Cuda,
                     .architectures = {75},
                     .formerArchitecture = 35,
                     .target = project.settings.to};
  PassRunner(project.files, {}).read(job, 0, [](const PassResult &) { return false; });
  return 0;
}
