#include "text/placeholders.h"

#include <algorithm>

namespace culift {

std::string fillPlaceholders(std::string_view text, const Placeholders &values) {
  std::string filled;
  for (size_t dollar = text.find('$'); dollar != std::string_view::npos; dollar = text.find('$')) {
    filled += text.substr(0, dollar);
    text.remove_prefix(dollar + 1);
    // A key sorts after its prefixes, so the last that fits is the longest.
    const auto found =
        std::find_if(values.rbegin(), values.rend(), [&](const auto &each) { return text.starts_with(each.first); });
    filled += found == values.rend() ? "$" : found->second;
    text.remove_prefix(found == values.rend() ? 0 : found->first.size());
  }
  return filled += text;
}

} // namespace culift
