#pragma once

#include "model/files.h"
#include "model/finding.h"
#include "model/settings.h"

#include "model/condition.h"
#include <functional>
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
  /// What one top file builds with another toolkit. Each costs a reading of its own, which is shorter if only the
  /// switches of one condition are tried.
  std::function<const BuildFacts &(Version, Path buildFile, const std::optional<Condition> &only)> buildWith;
  const Inventory *inventory = nullptr;
  mutable std::shared_ptr<const LinkGraph> linkGraph; ///< Made by the first rule that calls linkGraphOf().
};

} // namespace culift
