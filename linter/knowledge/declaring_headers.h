#pragma once

#include "model/version.h"

#include <string_view>
#include <vector>

namespace culift {

/// The header to include for a name of Thrust or CUB, or for a version macro. Empty if none is known.
std::string_view declaringHeader(std::string_view name, Version release);

/// The same, or else the standard header that declares it.
std::string_view headerToInclude(std::string_view name, Version release);

/// Whether it was measured that none of the toolkit's `headers` declares the name in that release, not even through
/// what it includes. A release that was not measured is judged by those on both sides of it.
bool isSurelyUndeclared(std::string_view name, const std::vector<std::string_view> &headers, Version release);

/// Whether it was measured that `header` declares the name in that release, or in those on both sides of it.
bool isSurelyDeclared(std::string_view name, std::string_view header, Version release);

} // namespace culift
