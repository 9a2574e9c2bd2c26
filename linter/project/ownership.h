#pragma once

#include "model/files.h"
#include "model/finding.h"
#include "model/settings.h"

namespace culift {

/// Tells the project's own files from those that only lie in its tree, where an edit would be lost or unwelcome.
class Ownership {
public:
  /// What is in `named` counts as the project's own.
  Ownership(const Files &files, Path root, const Inventory &inventory, const std::vector<Path> &named);

  /// A fix is all or nothing, so one that needs a foreign file gives way to the reason.
  void withdrawForeignFix(Finding &finding);

private:
  /// Empty for a file of the project's own.
  std::string whyForeign(Path file) const;
  /// A file that configure makes, but that is committed: a plain build takes it as it is.
  bool isCommittedProduct(Path file) const;

  const Files &files_;
  Path root_;
  const Inventory &inventory_;
  const std::vector<Path> &named_;
  std::map<Path, std::string> submodules_;
  std::map<Path, std::string> reasons_;
  mutable std::optional<std::vector<Path>> tracked_;
};

} // namespace culift
