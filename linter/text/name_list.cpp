#include "text/name_list.h"

#include <fmt/format.h>

namespace culift {

std::string listOfNames(const std::vector<std::string> &names, std::string_view quote) {
  constexpr size_t kMostNames = 4;
  const size_t shown = names.size() > kMostNames ? kMostNames - 1 : names.size();
  std::string text;
  for (size_t i = 0; i < shown; ++i)
    text += fmt::format("{0}{1}{2}{1}", i == 0 ? "" : i + 1 == names.size() ? " and " : ", ", quote, names[i]);
  return shown == names.size() ? text : fmt::format("{} and {} more", text, names.size() - shown);
}

} // namespace culift
