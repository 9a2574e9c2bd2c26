#pragma once

#include "model/binary_facts.h"

#include <optional>
#include <string_view>

namespace culift {

/// Reads the target, release and symbols of PTX. Nothing if the text does not open as PTX must.
std::optional<DeviceCode> readPtx(std::string_view text);

} // namespace culift
