#pragma once

#include "model/path.h"

#include <optional>
#include <string>

namespace culift {

/// What fixing does to one file.
struct FileChange {
  Path file;                         ///< Inside the project, and past any symbolic link.
  std::optional<std::string> before; ///< Missing for a new file.
  std::string after;

  bool operator==(const FileChange &) const = default;
};

} // namespace culift
