#pragma once

#include "model/build_facts.h"
#include "model/files.h"
#include "model/settings.h"
#include "text/disk_cache.h"

namespace culift {

/// What the readers of a build asked of the disk and the environment, with a digest of each answer.
struct Consulted {
  std::map<Path, uint64_t> texts, listings, kinds;
  std::map<std::string, uint64_t> variables;

  bool stillHolds(const Files &files) const;
};

struct RecordedBuild {
  BuildFacts facts;
  Consulted consulted;
};

RecordedBuild readRecordedBuild(const Settings &settings, const Files &files, const Inventory &inventory);

/// Keeps the commands that compile each source, so that a check of a few files need not read the build again.
class BuildCache {
public:
  BuildCache(const Settings &settings, const Inventory &inventory);

  void store(const RecordedBuild &build) const;
  /// The steps that compile `sources`, with the generated files and the pins. Nothing if the build may have changed.
  std::optional<BuildFacts> load(const Files &files, const std::vector<Path> &sources) const;

private:
  std::string keyOfShard(uint64_t stamp, size_t shard) const;

  Path root_;
  DiskCache cache_;
  std::string key_;
};

} // namespace culift
