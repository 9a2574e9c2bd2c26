#pragma once

#include "model/path.h"

namespace culift {

inline constexpr std::string_view kConfigName = ".culift.yaml";

enum class SourceKind { CudaSource, CSource, CxxSource, CudaHeader, Header, None };

/// By its extension, which a tree from Windows may have in capitals.
SourceKind sourceKindOf(Path file);
/// By its name: a C, C++ or CUDA source or header.
bool isSourceFile(Path file);
} // namespace culift
