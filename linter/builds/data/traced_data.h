#pragma once

#include "model/traced_text.h"

#include <llvm/Support/Error.h>

namespace culift {

/// A value of JSON, YAML or TOML whose strings remember where they were written.
struct TracedData {
  enum class Kind { Other, String, Array, Object };

  Kind kind = Kind::Other;
  Span span;
  std::string key; ///< In an object.
  TracedText text;
  std::vector<TracedData> items;

  const TracedData *member(std::string_view name, Kind wanted) const;
  /// An empty value if there is no such member.
  const TracedData &operator[](std::string_view name) const;
  /// Itself, or every string within it.
  std::vector<TracedText> strings() const;
};

/// Every scalar is a string. Aliases and merge keys are resolved; several documents are joined into one.
llvm::Expected<TracedData> parseTracedYaml(std::string_view text, Path file);
llvm::Expected<TracedData> parseTracedToml(std::string_view text, Path file);

/// The value of a string that is written, with quotes, escapes or indentation, from `offset` of `text` on.
TracedText tracedFrom(std::string_view value, std::string_view text, Path file, size_t offset);

} // namespace culift
