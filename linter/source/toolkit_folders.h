#pragma once

#include "model/files.h"

namespace culift {

/// Whether it is an installed toolkit's include folder. Those differ from one machine to the next, and findings must
/// not, so they are never read.
inline bool isToolkitFolder(const Files &files, Path folder) { return files.isFile(folder / "crt/host_config.h"); }

inline bool isToolkitHeader(const Files &files, Path file) {
  const size_t folder = file.str().rfind("/include/");
  return folder != std::string::npos && isToolkitFolder(files, Path(file.str().substr(0, folder)) / "include");
}

} // namespace culift
