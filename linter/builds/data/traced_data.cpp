#include "builds/data/traced_data.h"

#include "builds/words.h"

#include <llvm/ADT/STLExtras.h>

namespace culift {

const TracedData *TracedData::member(std::string_view name, Kind wanted) const {
  const TracedData &found = (*this)[name];
  return found.key == name && found.kind == wanted ? &found : nullptr;
}

const TracedData &TracedData::operator[](std::string_view name) const {
  static const TracedData none;
  const auto found = std::ranges::find(items, name, &TracedData::key);
  return found == items.end() ? none : *found;
}

std::vector<TracedText> TracedData::strings() const {
  if (kind == Kind::String)
    return {text};
  Words all;
  for (const TracedData &item : items)
    llvm::append_range(all, item.strings());
  return all;
}

TracedText tracedFrom(std::string_view value, std::string_view text, Path file, size_t offset) {
  constexpr size_t kLongestGap = 256;
  TracedText traced;
  for (size_t at = 0; at < value.size(); ++at) {
    offset = std::min(offset, text.size());
    // A blank may stand for a folded line, so it is not searched for.
    const size_t gap = text.substr(offset, isBlank(value[at]) ? 1 : kLongestGap).find(value[at]);
    if (gap == std::string_view::npos) {
      traced += value.substr(at, 1);
    } else {
      traced += TracedText::written(value.substr(at, 1), file, offset + gap);
      offset += gap + 1;
    }
  }
  return traced;
}

} // namespace culift
