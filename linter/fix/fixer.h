#pragma once

#include "fix/file_change.h"
#include "model/files.h"
#include "model/finding.h"

#include <functional>

namespace culift {

struct FixOptions {
  Path root;
  bool unsafe = false;
  /// The result is meant for the disk, so a fix that needs a read-only file is left out.
  bool forWriting = false;
  bool forPatch = false;
  const Files *start = nullptr; ///< Fixes that are laid over the disk already.
  /// If set, it decides on each unsafe fix.
  std::function<bool(const Files &, const Finding &)> approve;
};

struct FixedFinding {
  Finding finding; ///< Its spans are those of the round that fixed it, so only their files still hold.
  size_t line = 0; ///< In the text of that round; 0 for a place without one.
};

struct FixResult {
  Files files; ///< With the fixes laid over the disk.
  std::vector<FileChange> changes;
  std::vector<FixedFinding> fixed;
  /// What the last analysis found. A fix that was refused has given way to the reason, in `manual`.
  std::vector<Finding> left;
  /// Why files that a fix needed could not be written; each once.
  std::vector<std::string> unwritable;
};

using Analyzer = std::function<std::vector<Finding>(const Files &)>;

/// Applies the fixes that do not meet, analyses again, and so on until none is left. Writes nothing.
/// The last call of `analyze` sees the final text.
FixResult fixUntilStable(const FixOptions &options, const Analyzer &analyze);

} // namespace culift
