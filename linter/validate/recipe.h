#pragma once

#include "model/binary_facts.h"
#include "validate/build_plan.h"

namespace culift {

/// How a project builds its device code, for the reference programs to be built alike.
struct Recipe {
  enum class Linking { Nvcc, HostCompiler, SharedLibrary };
  using Flags = std::vector<std::string>;

  Flags architectures;     ///< Empty for nvcc's default.
  Flags linkArchitectures; ///< Those of the device link.
  Flags common;            ///< For every run of nvcc: the choice of host compiler.
  Linking linking = Linking::Nvcc;
  bool hasRdc = false; ///< The reference programs need it, so they get it either way.

  /// "-arch=sm_90 -rdc=true, linked by nvcc".
  std::string str() const;

  bool buildsLike(const Recipe &other) const {
    return std::tie(architectures, linkArchitectures, common, linking) ==
           std::tie(other.architectures, other.linkArchitectures, other.common, other.linking);
  }
};

/// The distinct recipes of a build, the one with rdc or the most units first; never none. `observed` is what the
/// built files hold. It stands in for architectures that the build files do not settle, or that `--build` may override.
std::vector<Recipe> recipesOf(const BuildFacts &build, const Files &files, const BuildPlan &plan,
                              const DeviceCode &observed, bool hasOwnCommand);

} // namespace culift
