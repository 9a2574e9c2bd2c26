#pragma once

#include "model/path.h"

#include <string>
#include <string_view>

namespace culift {

/// `text` with each absolute path into `from` turned into the same path into `to`. The end of a longer path that
/// happens to be spelled like `from`, as in build/app for /app, stays.
std::string relocate(std::string_view text, Path from, Path to);

} // namespace culift
