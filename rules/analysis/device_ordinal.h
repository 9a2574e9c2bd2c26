#pragma once

#include "model/files.h"
#include "model/source_facts.h"

#include <optional>
#include <string>

namespace culift {

/// For a field of a cudaDeviceProp: code that, in the field's place, gives the ordinal of the device that the struct
/// was filled in for. Nothing unless one cudaGetDeviceProperties call in the same function surely filled it in, and
/// the ordinal has not changed since.
std::optional<std::string> tracedOrdinal(const Files &files, const Unit &unit, const Reference &field);

} // namespace culift
