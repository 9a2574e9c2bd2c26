#pragma once

#include "source/plan/macro_families.h"
#include "source/plan/unit_plan.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <set>

namespace culift {

/// How the files of one unit lead to each other, told by the names in their #includes.
class IncludeGraph {
public:
  /// `defined` are the macros that some file defines outside any conditional.
  IncludeGraph(const Files &files, const PlannedUnit &unit, const WordSet &defined);

  /// The closure, without the files that no build for NVIDIA GPUs includes.
  const std::vector<Path> &live() const { return live_; }
  /// The headers from outside the project that are read whichever branches are taken, each with its includer.
  const std::vector<std::pair<Path, llvm::StringRef>> &sureOutsideHeaders() const { return sureOutside_; }
  /// What those headers define and projects test.
  std::set<std::string_view> toolkitMacros() const;
  /// Whether one of them is neither the toolkit's nor the system's, and so may declare anything.
  bool hasUnknownHeader() const;
  bool isProjectHeader(llvm::StringRef include) const;
  bool isSurelyRead(Path file) const;
  /// The files whose conditionals decide whether `header` is read.
  std::set<Path> gatesOf(Path header) const;

private:
  struct Vertex {
    llvm::SmallVector<std::pair<unsigned, bool>, 4> includers; ///< With whether the #include is conditional.
    bool isLive = false, isSure = false;
  };

  unsigned numberOf(Path file) const;

  const std::vector<Path> &closure_;
  llvm::DenseMap<llvm::StringRef, llvm::SmallVector<unsigned, 1>> byName_;
  std::vector<Vertex> vertices_;
  std::vector<Path> live_;
  std::vector<std::pair<Path, llvm::StringRef>> sureOutside_;
};

/// The name in an #include, without its quotes. Empty for another directive.
llvm::StringRef includedName(const Files &files, const FileIndex::Directive &directive);

} // namespace culift
