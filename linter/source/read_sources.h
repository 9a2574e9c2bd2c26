#pragma once

#include "model/build_facts.h"
#include "model/files.h"
#include "model/settings.h"
#include "model/source_facts.h"

#include <functional>

namespace culift {

/// Called as units are read.
using Progress = std::function<void(size_t done, size_t total)>;

/// Parses every source that can involve CUDA, with the flags that the build gives it.
SourceFacts readSources(const Settings &settings, const Files &files, const Inventory &inventory,
                        const BuildFacts &build, const Progress &progress);

} // namespace culift
