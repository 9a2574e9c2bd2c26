#pragma once

#include "model/files.h"
#include "model/finding.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace culift {

/// The findings that a project has accepted for now. One is known by its file, rule, severity, subject and the text
/// of its line without blanks, so it may move or be indented anew.
class Baseline {
public:
  explicit Baseline(Path root = {}) : root_(root) {}

  static llvm::Expected<Baseline> read(Path file, Path root);
  /// Replaces `file` in one step.
  llvm::Error write(Path file) const;

  void add(const Files &files, const Finding &finding);
  /// Uses up one entry for `finding`, if one is left.
  bool take(const Files &files, const Finding &finding);
  void forget(llvm::function_ref<bool(Path file, std::string_view rule)> matches);

private:
  struct Entry {
    std::string file, rule, severity, subject, lineHash;

    auto operator<=>(const Entry &) const = default;
  };

  Entry entryOf(const Files &files, const Finding &finding) const;

  Path root_;
  std::map<Entry, int64_t> counts_;
};

} // namespace culift
