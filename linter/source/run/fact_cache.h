#pragma once

#include "source/plan/unit_plan.h"

#include <optional>
#include <string>

namespace culift {

/// Serialised facts on disk. Whatever goes wrong with it only costs time.
class FactCache {
public:
  /// An empty `folder` gives a cache that holds nothing.
  explicit FactCache(Path folder);

  /// Covers the culift build, the job, and the name and text of every file that the job may read. A header that newly
  /// appears changes those files, and so the key. Empty if the files cannot be known beforehand.
  std::string keyOf(const PlannedUnit &unit, const Files &files) const;

  std::optional<std::string> load(const std::string &key) const;
  void store(const std::string &key, std::string_view bytes) const;
  /// Drops the entries used least recently, now and then, to stay within the size limit.
  void prune() const;

private:
  std::string folder_;
  std::string buildId_;
};

} // namespace culift
