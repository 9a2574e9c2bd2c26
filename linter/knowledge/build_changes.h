#pragma once

#include "model/version.h"

#include <optional>
#include <string_view>

namespace culift {

/// The release that brought a change named in build-changes.tsv.
Version releaseThatBrought(std::string_view change);

/// Whether a call of that function from device code goes to cudadevrt.
bool isOfDeviceRuntime(std::string_view function);

/// Thrust, CUB or libcu++, or a part of the toolkit that is built on them.
struct CcclLibrary {
  std::string_view name;
  bool hasMoved = false;  ///< Whether its headers went to include/cccl.
  bool bindsHost = false; ///< Whether the host sources of the same build need its standard too.
};

std::optional<CcclLibrary> ccclLibraryOf(std::string_view header);

} // namespace culift
