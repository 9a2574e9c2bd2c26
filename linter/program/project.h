#pragma once

#include "model/files.h"
#include "model/finding.h"
#include "model/settings.h"

#include <memory>

namespace culift {

class LinkGraph;
struct BinaryFacts;
struct BuildFacts;
struct SourceFacts;

/// All that was read. Rules use `files` only for the text around a fact.
struct Project {
  const Settings &settings;
  const Files &files;
  const BuildFacts &build;
  const SourceFacts &sources;
  const BinaryFacts &binaries;
  mutable std::shared_ptr<const LinkGraph> linkGraph; ///< Made by the first rule that calls linkGraphOf().
};

} // namespace culift
