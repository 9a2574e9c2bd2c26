#pragma once

#include <map>
#include <string>
#include <string_view>

namespace culift {

using Placeholders = std::map<std::string, std::string>;

/// `text` with each $KEY replaced by its value. The longest key that fits is taken, and any other $ stays.
std::string fillPlaceholders(std::string_view text, const Placeholders &values);

} // namespace culift
