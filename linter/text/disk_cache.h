#pragma once

#include "model/path.h"

#include <optional>

namespace culift {

std::string digestOf(std::string_view bytes);

/// Results of one kind, kept between runs. Any entry may vanish or be damaged, and is then simply not found.
class DiskCache {
public:
  /// With an empty `top`, nothing is kept.
  DiskCache(Path top, std::string_view kind);

  /// It also depends on this build of culift. Empty if nothing is kept.
  std::string keyOf(std::string_view inputs) const;
  std::optional<std::string> load(const std::string &key) const;
  void store(const std::string &key, std::string_view bytes) const;
  /// Deletes what is old or beyond the size limit.
  void prune() const;

private:
  std::string folder_;
};

} // namespace culift
