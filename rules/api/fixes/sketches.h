#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace culift {

/// A section of assets/sketches.txt: why a person must decide, then the replacement's skeleton. It is filled in with
/// the `arguments` of a call to `function`; one that is empty or missing shows as its parameter's name.
std::string sketchFor(std::string_view section, std::string_view function, const std::vector<std::string> &arguments);

} // namespace culift
