#pragma once

#include <string_view>

namespace culift {

/// culift's own version.
std::string_view productVersion();

} // namespace culift
