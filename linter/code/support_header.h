#pragma once

#include "model/finding.h"
#include "program/project.h"

namespace culift {

/// Gives a project one copy of a header that culift ships, holding only what the project uses.
///
/// In the shipped text, a line "// if a b" opens a section that is needed where one of those words is, and
/// "// always" one that always is. A section with a $ among its words is repeated for each line such as
/// "// with T=float", which gives the values.
class SupportHeader {
public:
  /// `asset` is the path of an embedded file.
  SupportHeader(const Project &project, std::string_view asset);

  std::string_view name() const { return name_; }
  /// The project's copy. Empty if it has none.
  Path existing() const { return existing_; }
  /// Turns each `#include <name>` that the fixes add into a path to the copy, and has them write or extend that.
  /// The findings' subjects count as uses, and so do the words of `sources` and `more`.
  void supply(std::span<Finding> findings, const std::set<Path> &sources = {},
              llvm::ArrayRef<llvm::StringRef> more = {}) const;

private:
  struct Section {
    std::vector<std::string> words;
    std::string text;
  };
  std::string textFor(llvm::function_ref<bool(const Section &)> isWanted) const;

  const Project &project_;
  std::string_view name_;
  std::vector<Section> sections_;
  Path existing_;
};

} // namespace culift
