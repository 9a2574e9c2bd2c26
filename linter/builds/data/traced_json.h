#pragma once

#include "builds/words.h"

#include "builds/data/traced_data.h"
#include <optional>

namespace culift {

struct ParsedJson {
  TracedData value; ///< After an error, the items before it.
  std::optional<Span> error;
  bool isTooLarge = false; ///< The error is that the text has more than `kMostValues`.

  static constexpr size_t kMostValues = 1'000'000;
};

ParsedJson parseTracedJson(std::string_view text, Path file);

} // namespace culift
