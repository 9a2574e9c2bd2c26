#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace culift {

/// "; did you mean 'x'?" for the nearest of `known`, or nothing if none is near.
std::string didYouMean(std::string_view typed, const std::vector<std::string_view> &known);

} // namespace culift
