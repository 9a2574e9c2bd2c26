#pragma once

#include "model/path.h"

namespace culift {

inline constexpr std::string_view kConfigName = ".culift.yaml";

enum class SourceKind { CudaSource, CSource, CxxSource, CudaHeader, Header, None };

/// By its extension, which a tree from Windows may have in capitals.
SourceKind sourceKindOf(Path file);
/// By its name: a C, C++ or CUDA source or header.
bool isSourceFile(Path file);
/// By its name: a file that a build tool looks for in a folder, such as CMakeLists.txt.
bool isTopBuildFile(Path file);
/// By its name: part of a build, or a script that may be.
bool isBuildFile(Path file);
/// Whether a build can be started in `folder`.
bool startsBuild(Path folder);

} // namespace culift
