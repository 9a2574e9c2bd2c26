#pragma once

#include "model/version.h"

#include <optional>
#include <string_view>

namespace culift {

/// The part of a path that names a toolkit by its release: cuda-9.1, cuda/11.8.0, CUDA/v11.4, cuda-12.
struct NamedToolkit {
  Version release;
  bool hasMinor = true;
  size_t start = 0;  ///< Of the release's digits.
  size_t length = 0; ///< Of the digits, which end the toolkit's top folder.

  bool isOlderThan(Version target) const { return hasMinor ? release < target : release.major < target.major; }
};

std::optional<NamedToolkit> toolkitNamedIn(std::string_view path);

/// Whether the path's text alone shows a toolkit older than the target, as `old-toolkit-path` reports it.
bool namesOlderToolkit(std::string_view path, Version target);

} // namespace culift
