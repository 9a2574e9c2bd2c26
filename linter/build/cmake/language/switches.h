#pragma once

#include "model/traced_text.h"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace culift::cmake {

/// One way to configure a project differently.
struct Switch {
  enum class Kind {
    Cache,       ///< -DNAME=VALUE.
    Placeholder, ///< The same, where the value only stands for whatever the user would pass.
    Assumption   ///< The outcome, "ON" or "OFF", of the unknown condition at `site`.
  };

  Kind kind = Kind::Cache;
  std::string name;
  std::string value;
  Span site; ///< The command that looks at it.

  auto operator<=>(const Switch &) const = default;
};

struct Configuration {
  /// From presets, with the place of each.
  std::map<std::string, TracedText> cache;
  std::string preset;
  std::vector<Switch> switches;
};

/// Whether the name is of a package or switch for another vendor's GPUs. Code behind it never meets nvcc.
bool namesOtherVendor(std::string_view name);
/// Whether CMake or the machine decides the variable, and not the person who configures.
bool isPlatformVariable(std::string_view name);
/// Whether the text mentions CUDA, GPUs or architectures.
bool mentionsGpu(std::string_view text);

} // namespace culift::cmake
