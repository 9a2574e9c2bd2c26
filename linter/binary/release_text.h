#pragma once

#include "model/version.h"

#include <optional>
#include <string_view>

namespace culift {

/// The first "release 12.9, V12.9.86" in `text`: the mark that NVIDIA's tools carry and leave in their output.
std::optional<Version> findReleaseMark(std::string_view text);

} // namespace culift
