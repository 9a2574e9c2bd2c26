// Feeds one text to the readers of CMake, setup.py, Meson, autoconf or Visual Studio, as its first byte chooses.

#include "build/autoconf/read_autoconf.h"
#include "build/cmake/read_cmake.h"
#include "build/meson/read_meson.h"
#include "build/msbuild/read_visual_studio.h"
#include "build/python/read_setup_py.h"

#include <array>
#include <cstdlib>

namespace {

using namespace culift;

struct Reader {
  const char *file;
  const char *opening;
  Reading (*read)(const BuildContext &);
};

/// CMake, which is by far the largest, gets most inputs.
const Reader &readerFor(uint8_t choice) {
  static constexpr std::array<Reader, 5> readers = {{{"setup.py", "# cuda\n", readSetupPy},
                                                     {"meson.build", "project('p')\n", readMeson},
                                                     {"configure.ac", "# cuda\n", readAutoconf},
                                                     {"p.vcxproj", "<!-- cuda -->", readVisualStudio},
                                                     {"CMakeLists.txt", "# cuda\n", readCMake}}};
  return readers[std::min<size_t>(choice % 8, readers.size() - 1)];
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size == 0)
    return 0;
  const Reader &reader = readerFor(data[0]);
  const Settings settings{.root = Path("/nonexistent"), .to = {13, 0}};
  const Inventory inventory{.files = {settings.root / reader.file}};
  Files files;
  files.overlay(inventory.files[0], reader.opening + std::string(data + 1, data + size));
  // A fix edits the bytes that a word is traced to, so they must be the word's own.
  for (const Command &command : reader.read({settings, files, inventory}).commands)
    for (const TracedText &word : command.words)
      for (const TracedText::Piece &piece : word.pieces())
        if (piece.verbatim && files.text(piece.origin) != word.str().substr(piece.start, piece.length))
          std::abort();
  return 0;
}
