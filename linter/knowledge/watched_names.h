#pragma once

#include <string_view>

namespace culift {

/// Whether some rule wants to see the uses of a name: "cudaThreadExit", "cub::Max", "cudaDeviceProp::clockRate".
bool isWatchedName(std::string_view qualifiedName);

/// Whether an identifier is the last part of a watched name, or a namespace that is watched as a whole.
/// A file without one cannot hold a reference.
bool isWatchedWord(std::string_view identifier);

/// Whether every name in it is watched.
bool isWatchedNamespace(std::string_view word);

} // namespace culift
