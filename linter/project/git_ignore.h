#pragma once

#include "model/files.h"
#include "project/patterns.h"

#include <memory>

namespace culift {

/// What git ignores among the entries of one folder. A user's global ignore file is not read, so that everyone
/// gets the same findings.
class GitIgnore {
public:
  /// With the rules of the folders above it, unless they ignore `folder` itself: it was asked for.
  static GitIgnore startingAt(const Files &files, Path folder);

  GitIgnore inside(const Files &files, Path folder) const;
  /// A tracked file is never ignored.
  bool ignores(Path entry, bool isFolder) const;

private:
  void read(const Files &files, Path list, Path folder);

  std::vector<std::shared_ptr<const Patterns>> lists_; ///< Outermost first.
  std::shared_ptr<const std::vector<Path>> tracked_;
  bool isAllIgnored_ = false;
};

} // namespace culift
