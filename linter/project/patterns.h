#pragma once

#include "model/path.h"

#include <optional>
#include <string>
#include <vector>

namespace culift {

/// Patterns in the syntax of .gitignore, taken from one folder.
class Patterns {
public:
  explicit Patterns(Path folder = {}) : folder_(folder) {}

  /// Blank lines and comments are passed over.
  void add(std::string_view line);

  /// What the last pattern that matches `path` itself says: false for one that starts with "!".
  std::optional<bool> verdict(Path path, bool isFolder) const;
  /// Whether `path` or a folder above it matches.
  bool covers(Path path, bool isFolder = false) const;

private:
  struct Pattern {
    std::vector<std::string> parts;
    bool negated = false;
    bool foldersOnly = false;
  };

  Path folder_;
  std::vector<Pattern> patterns_;
};

} // namespace culift
