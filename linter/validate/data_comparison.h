#pragma once

#include <optional>
#include <string>

namespace culift {

/// Compares bytes whose type nobody knows. `again` is what a second run of the old program gave. Nothing if `now` is
/// as near to `old` as rounding, or the old program's own variation, explains; else where and how it differs.
std::optional<std::string> differenceInData(std::string_view old, std::string_view again, std::string_view now,
                                            double tolerance);

} // namespace culift
