#pragma once

#include "model/version.h"

#include <optional>
#include <string_view>
#include <vector>

namespace culift {

/// A library that later toolkits no longer ship.
struct RemovedLibrary {
  std::string_view name;
  Version removed;
  std::vector<std::string_view> headers;
  std::vector<std::string_view> successors;
  std::string_view cmakeSuccessor; ///< An imported target, without "CUDA::".
  std::string_view advice;
  std::string_view assumption; ///< Under which a program that includes the headers can do without the library.
};

/// The library behind a link name, such as "cutil_x86_64" or "nvToolsExt", if `toolkit` no longer has it.
std::optional<RemovedLibrary> findRemovedLibrary(std::string_view linkName, Version toolkit);

} // namespace culift
