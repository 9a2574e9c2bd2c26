#include "build_fuzzing.h"
#include "builds/shell/query.h"
#include "builds/shell/read_scripts.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace culift;
  const FuzzedProject project("build.sh", data, size);
  readScripts(project.context());
  answerScript(project.context(), project.settings.root, writtenLines(project.files.text(project.file), project.file));
  return 0;
}
