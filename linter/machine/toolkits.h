#pragma once

#include "model/binary_facts.h"

#include <optional>
#include <string>
#include <vector>

namespace culift {

struct Toolkit {
  Version release;
  Path nvcc;             ///< With links and a distribution's wrapper script resolved.
  Path root;             ///< The folder above nvcc's, as CUDA_HOME should name it.
  std::string installer; ///< "NVIDIA", "distribution", "conda" or "pip".
};

/// The toolkit of an nvcc, or of a folder with bin/nvcc in it. nvcc is run only if it cannot be dated by reading.
std::optional<Toolkit> toolkitAt(Path nvccOrRoot);

/// Every toolkit with a compiler, once each: that of PATH first, then those of CUDA_HOME and like variables, and of the
/// usual folders of NVIDIA's installer, distributions, conda and pip. Those folders are looked for under `sysroot`.
std::vector<Toolkit> findToolkits(Path sysroot = Path("/"));

/// Installations in the same places that have a runtime but no compiler, as most of pip's do. Their `nvcc` is empty.
std::vector<Toolkit> findBareRuntimes(Path sysroot = Path("/"));

/// The release of the runtime that the loader would find in a folder.
std::optional<Version> releaseOfRuntimeIn(Path folder);

/// The first of findToolkits() with that release.
std::optional<Toolkit> findToolkit(Version release);

} // namespace culift
