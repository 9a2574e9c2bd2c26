#pragma once

#include "source/plan/macro_families.h"
#include "source/plan/unit_plan.h"
#include "text/file_index.h"

#include <llvm/ADT/DenseMap.h>

namespace culift {

/// The macros of other vendors' GPUs that the files define, other than for the sake of such a macro.
WordSet definedDeadMacros(const Files &files, llvm::ArrayRef<Path> sources);

/// How the files of one unit lead to each other.
class IncludeGraph {
public:
  /// `defined` comes from definedDeadMacros().
  IncludeGraph(const Files &files, const PlannedUnit &unit, const WordSet &defined);

  /// The closure, without the files that no build for NVIDIA GPUs includes.
  const std::vector<Path> &live() const { return live_; }
  bool holds(Path file) const { return numbers_.contains(&file.str()); }
  /// The headers from outside the project that are read whichever branches are taken, each with its includer.
  const std::vector<std::pair<Path, llvm::StringRef>> &sureOutsideHeaders() const { return sureOutside_; }
  /// What those headers define and projects test.
  const std::set<std::string_view> &toolkitMacros() const { return toolkitMacros_; }
  /// Whether one of them is neither the toolkit's nor the system's, and so may declare anything.
  bool hasUnknownHeader() const { return hasUnknownHeader_; }
  bool isProjectHeader(llvm::StringRef include) const;
  /// Whether `file` is read whenever `includer` is.
  bool comesWith(Path file, Path includer) const;
  /// Whether the branch hangs on a macro that no build for NVIDIA GPUs defines.
  bool isDead(Path file, int branch) const;
  bool isSurelyRead(Path file) const { return vertices_[numbers_.at(&file.str())].isSure; }
  /// The conditional #includes that decide whether a header is read.
  struct Gates {
    WordSet words;       ///< Of their conditions.
    size_t identity = 0; ///< Equal in units that combine the same conditions in the same way.
  };
  Gates gatesOf(Path header) const;
  /// The names of the header, and of the files between it and what is surely read.
  std::vector<std::string> namesLeadingTo(Path header) const;

  struct Edge;

private:
  struct Includer {
    unsigned number = 0;
    const Edge *edge = nullptr;
  };
  struct Vertex {
    llvm::SmallVector<Includer, 2> includers;
    bool isLive = false, isSure = false;
  };

  /// The header and all that includes it, as far as what is surely read.
  std::vector<unsigned> unsureWaysTo(Path header) const;

  /// A hash for each chain of conditions that leads to a file.
  using Alternatives = std::set<size_t>;
  const Alternatives &alternativesOf(unsigned number, std::map<unsigned, Alternatives> &known) const;
  bool allows(llvm::ArrayRef<llvm::StringRef> deadMacros) const;

  const Files &files_;
  const PlannedUnit &unit_;
  const WordSet &defined_;
  const std::vector<Path> &closure_;
  llvm::DenseMap<const std::string *, unsigned> numbers_;
  std::vector<Vertex> vertices_;
  std::vector<Path> live_;
  std::vector<std::pair<Path, llvm::StringRef>> sureOutside_;
  std::set<std::string_view> toolkitMacros_;
  bool hasUnknownHeader_ = false;
};

} // namespace culift
