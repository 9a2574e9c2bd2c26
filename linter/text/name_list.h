#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace culift {

/// "'a'", "'a' and 'b'", up to "'a', 'b', 'c' and 4 more".
std::string listOfNames(const std::vector<std::string> &names, std::string_view quote = "'");

} // namespace culift
