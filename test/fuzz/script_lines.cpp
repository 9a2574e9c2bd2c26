#include "build_fuzzing.h"
#include "rules/pins/release_tests.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace culift;
  const FuzzedProject project("module.pyx", data, size);
  const rules::ReleaseTests tests(project.files, project.file);
  for (const ScriptLine &line : linesOf(project.files, project.file))
    tests.isReached(line, project.settings.to);
  for (const WrittenString &string : stringsOf(project.files, project.file))
    if (string.span.end() > project.files.text(project.file).size())
      std::abort();
  return 0;
}
