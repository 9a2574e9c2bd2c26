#include "build/make_and_scripts.h"
#include "build/shell/query.h"
#include "build_fuzzing.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace culift;
  const FuzzedProject project("build.sh", data, size);
  readMakeAndScripts(project.context());
  answerScript(project.context(), project.settings.root, writtenLines(project.files.text(project.file), project.file));
  return 0;
}
