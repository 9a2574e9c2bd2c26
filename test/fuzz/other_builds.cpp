#include "build_fuzzing.h"
#include "builds/autoconf/read_autoconf.h"
#include "builds/meson/read_meson.h"
#include "builds/msbuild/read_visual_studio.h"
#include "builds/python/read_setup_py.h"
#include "builds/unread/read_literal_flags.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  using namespace culift;
  const auto feed = [&](auto read, std::string_view name, const std::string &opening) {
    const FuzzedProject project(name, data, size, opening);
    project.requireTrueOrigins(read(project.context()));
  };
  feed(readSetupPy, "setup.py", "# cuda\n");
  feed(readMeson, "meson.build", "project('p')\n");
  feed(readAutoconf, "configure.ac", "# cuda\n");
  feed(readVisualStudio, "p.vcxproj", "<!-- cuda -->");
  feed(readLiteralFlags, "SConstruct", "# cuda\n");
  return 0;
}
