#include "build/autoconf/read_autoconf.h"
#include "build/meson/read_meson.h"
#include "build/msbuild/read_visual_studio.h"
#include "build/python/read_setup_py.h"
#include "build_fuzzing.h"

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
  return 0;
}
