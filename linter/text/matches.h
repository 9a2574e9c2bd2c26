#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace culift {

/// Whether an extended regular expression matches somewhere in `text`. Groups go to `groups`, if given.
bool matches(std::string_view pattern, std::string_view text, std::vector<std::string> *groups = nullptr);

} // namespace culift
