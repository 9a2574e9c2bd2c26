#pragma once

#include "rules/textures/inventory.h"

#include <string>
#include <vector>

namespace culift {

/// Opens the edit that declares a reference which is not passed to its kernels.
inline constexpr std::string_view kHandleStorage = "__constant__ ";

/// A place that changes when references become objects.
struct TextureSite {
  /// The unqualified name of the reference that it belongs to. Empty if it may serve any of them, as a typedef, a
  /// helper's parameter or a macro does.
  std::string owner;
  Span span;
  std::vector<Edit> edits;
  bool needsHeader = false;
  bool usesBaseType = false; ///< textureReference or surfaceReference, which can cross units in a signature.
  /// The use of a macro that declares the reference, and a body that does so and was given a storage specifier.
  bool isDeclaredByMacro = false, declaresInMacro = false;
  /// Where it alone declares a reference: the edits that make that a variable of the host, for TexturePassing.
  std::vector<Edit> editsIfPassed;
  std::string assumption;
  std::string obstacle; ///< Why it cannot be rewritten.
};

/// The sites of `file`, in every branch of its conditionals: a declaration that changed in one branch alone would
/// leave the others unable to build. `textures` are all of the project's.
std::vector<TextureSite> textureSitesIn(const Project &project, const std::vector<TextureReference> &textures,
                                        Path file);

} // namespace culift
