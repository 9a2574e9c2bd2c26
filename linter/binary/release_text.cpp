#include "binary/release_text.h"

#include <cstring>

namespace culift {

std::optional<Version> findReleaseMark(std::string_view text) {
  constexpr std::string_view kOpening = "release ";
  constexpr size_t kLongestMark = 12;
  while (const void *found = ::memmem(text.data(), text.size(), kOpening.data(), kOpening.size())) {
    text.remove_prefix(static_cast<const char *>(found) - text.data() + kOpening.size());
    const std::string_view mark = text.substr(0, kLongestMark);
    if (const size_t end = mark.find(", V"); end != std::string_view::npos)
      if (const std::optional<Version> release = Version::parse(mark.substr(0, end)))
        return release;
  }
  return std::nullopt;
}

} // namespace culift
