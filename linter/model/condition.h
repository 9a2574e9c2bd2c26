#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace culift {

/// One choice that takes a build off its default path.
struct Setting {
  enum class Kind {
    Variable,    ///< Of make, of a script, or in CMake's cache.
    Flag,        ///< Of a configure script or setup.py, such as --with-cuda.
    Goal,        ///< Of make.
    Preset,      ///< Of CMake.
    Macro,       ///< That no build file sets.
    Environment, ///< A variable that culift's caller has set. Its value is never kept.
    Outcome,     ///< Of a test that could not be decided. `name` is the test, and `value` is set if it holds.
  };

  Kind kind = Kind::Variable;
  std::string name;
  /// For a Variable, missing means any value that the build files do not name.
  std::optional<std::string> value;

  auto operator<=>(const Setting &) const = default;
};

/// What must be switched on for a command or a piece of code to be built.
struct Condition {
  std::vector<Setting> settings; ///< In the order in which one led to the next. None for the default build.
  bool speculative = false;      ///< No build file can switch it on, so whatever is found there is only a note.

  bool isDefault() const { return settings.empty(); }
  /// Whether every setting of `other` is made here too.
  bool implies(const Condition &other) const {
    return std::ranges::all_of(other.settings,
                               [&](const Setting &each) { return std::ranges::count(settings, each) > 0; });
  }
  /// Lower for a condition that a user is likelier to meet.
  auto rank() const { return std::tuple(speculative, settings.size()); }

  auto operator<=>(const Condition &) const = default;
};

/// For people to read, as in "GPU=1 make debug". Nothing may parse it.
std::string describe(const Condition &condition);

} // namespace culift
