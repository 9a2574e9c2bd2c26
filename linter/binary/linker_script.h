#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace culift {

/// The files and -l options in the INPUT and GROUP commands of a linker script that stands in for a library.
std::vector<std::string> linkerScriptInputs(std::string_view text);

} // namespace culift
