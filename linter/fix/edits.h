#pragma once

#include "model/files.h"
#include "model/finding.h"

#include <map>
#include <set>
#include <span>

namespace culift {

/// The edits of fixes that can all be applied to the same text.
class EditBatch {
public:
  /// Takes all of `edits`, or none if one of them overlaps or touches a different edit taken before. Touching counts
  /// because two neighbours may each rely on the separator between them.
  bool add(std::span<const Edit> edits);
  bool admits(std::span<const Edit> edits) const;
  bool holds(std::span<const Edit> edits) const;

  /// The new text of each file. Insertions at one place keep the order in which they were given.
  llvm::Expected<std::map<Path, std::string>> apply(const Files &files) const;

private:
  bool meetsOther(const Edit &edit) const;

  std::set<Edit> taken_;
  std::map<Path, std::vector<Edit>> byFile_;
};

/// An error if the edits overlap or lie past the end of a file.
llvm::Error checkEdits(const Files &files, std::vector<Edit> edits);

/// The text of each file after `fix`. An error if its edits overlap or lie past the end of a file.
llvm::Expected<std::map<Path, std::string>> editedTexts(const Files &files, const Fix &fix);

} // namespace culift
