#pragma once

#include "machine/toolkits.h"

#include <set>

#include <llvm/Support/Error.h>

namespace culift {

/// Installs NVIDIA's packages for a release under `cache`, through the user's pip, uv or conda, with the libraries that
/// declare `headers`. What is there already is used. Says on standard error what it is about to fetch.
llvm::Expected<Toolkit> fetchToolkit(Version release, const std::set<std::string> &headers, Path cache);

/// Returns how many there were.
llvm::Expected<size_t> removeFetchedToolkits(Path cache);

} // namespace culift
