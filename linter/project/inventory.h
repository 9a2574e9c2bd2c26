#pragma once

#include "model/finding.h"
#include "model/settings.h"
#include "project/patterns.h"

namespace culift {

struct Survey {
  Inventory inventory;
  std::vector<Gap> gaps; ///< Folders that could not be listed.
};

/// Lists the project without following links, and without toolkits, Python environments and what is `excluded`.
/// The paths in `named` are taken even where git ignores them.
Survey surveyProject(Path root, const std::vector<Path> &named = {}, const Patterns &excluded = Patterns());

} // namespace culift
