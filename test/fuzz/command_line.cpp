#include "build_fuzzing.h"
#include "builds/command/parse_command.h"
#include "builds/database/compile_commands.h"
#include "builds/words.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace culift;
  const FuzzedProject project("compile_commands.json", data, size);
  std::vector<Gap> gaps;
  const Words words = splitShellWords(writtenLines(project.files.text(project.file), project.file));
  parseCommand({.directory = project.settings.root, .words = words}, project.files, gaps);
  readCompileCommands(project.context());
  return 0;
}
