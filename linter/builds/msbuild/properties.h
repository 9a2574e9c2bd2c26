#pragma once

#include "builds/words.h"

#include <functional>
#include <map>
#include <optional>

namespace culift::msbuild {

/// Properties or item metadata. MSBuild ignores the case of names.
class Properties {
public:
  /// Null if it is not set.
  const TracedText *find(std::string_view name) const;
  TracedText operator[](std::string_view name) const { return find(name) ? *find(name) : TracedText(); }
  void set(std::string_view name, TracedText value);

  /// Replaces $(Name) from these properties, and %(Name) from `metadata`. A property function is unknown.
  TracedText expand(const TracedText &text, const Properties &metadata = {}) const;

private:
  std::map<std::string, TracedText> values_;
};

/// A Condition attribute, with Exists() answered by `exists`. Missing if it cannot be decided.
std::optional<bool> evaluateCondition(const TracedText &condition, const Properties &properties,
                                      const std::function<std::optional<bool>(const TracedText &)> &exists);

} // namespace culift::msbuild
