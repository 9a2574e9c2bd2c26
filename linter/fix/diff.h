#pragma once

#include "fix/file_change.h"
#include "model/files.h"
#include "model/finding.h"

#include <span>

namespace culift {

struct Hunk {
  struct Line {
    char mark = ' ';       ///< ' ', '-' or '+'.
    std::string_view text; ///< With its ending, if it has one.
  };

  size_t oldStart = 1; ///< Counted from 1.
  size_t newStart = 1;
  std::vector<Line> lines;
};

/// The lines that differ, with `context` equal lines around them. They are views of the arguments.
std::vector<Hunk> hunksBetween(std::string_view before, std::string_view after, size_t context = 3);

/// A patch that `git apply` and `patch -p1` take in `folder`.
std::string patchOf(std::span<const FileChange> changes, Path folder);

/// One fix as a patch for the working directory. Empty if the fix cannot be applied.
std::string diffOf(const Files &files, const Fix &fix);

} // namespace culift
