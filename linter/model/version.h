#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace culift {

/// A CUDA release. Patch levels never matter: one install mixes them.
struct Version {
  int major = 0;
  int minor = 0;

  /// Accepts "13", "13.0" and "13.0.88".
  static std::optional<Version> parse(std::string_view text);

  std::string str() const;
  /// As CUDART_VERSION and CUDA_VERSION spell it: 12090 for 12.9.
  int macroValue() const { return major * 1000 + minor * 10; }

  auto operator<=>(const Version &) const = default;
};

} // namespace culift
