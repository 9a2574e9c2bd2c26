#pragma once

#include "model/files.h"

#include <optional>

namespace culift {

/// The first of __global__, __device__, __host__, __constant__ and __managed__ in the declaration of the name at
/// `name`. Nothing if a macro hides it.
std::optional<Span> findSpaceQualifier(const Files &files, Span name);

} // namespace culift
