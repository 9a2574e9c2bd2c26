#pragma once

#include "model/binary_facts.h"

#include <optional>
#include <string_view>

namespace culift {

/// Reads the header of a file that `nvcc -ltoir` wrote. Nothing if `start` opens another kind of file.
std::optional<DeviceCode> readLtoHeader(std::string_view start);

} // namespace culift
