#pragma once

#include "builds/words.h"

#include <optional>

namespace culift {

/// A JSON value whose strings remember where they were written, which LLVM's parser cannot tell.
struct TracedJson {
  enum class Kind { Other, String, Array, Object };

  Kind kind = Kind::Other;
  Span span;
  std::string key; ///< In an object.
  TracedText text;
  std::vector<TracedJson> items;

  const TracedJson *member(std::string_view name, Kind wanted) const;
};

struct ParsedJson {
  TracedJson value; ///< After an error, the items before it.
  std::optional<Span> error;
  bool isTooLarge = false; ///< The error is that the text has more than `kMostValues`.

  static constexpr size_t kMostValues = 1'000'000;
};

ParsedJson parseTracedJson(std::string_view text, Path file);

} // namespace culift
