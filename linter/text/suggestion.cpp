#include "text/suggestion.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

namespace culift {

std::string didYouMean(std::string_view typed, const std::vector<std::string_view> &known) {
  std::string_view nearest;
  unsigned bound = typed.size() / 3 + 2;
  for (const std::string_view candidate : known) {
    const unsigned distance = llvm::StringRef(typed).edit_distance_insensitive(candidate, true, bound);
    if (distance < bound) {
      bound = distance;
      nearest = candidate;
    }
  }
  return nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest);
}

} // namespace culift
