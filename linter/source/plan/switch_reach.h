#pragma once

#include "text/file_index.h"

#include "source/plan/include_graph.h"
#include <llvm/ADT/Hashing.h>
#include <map>
#include <set>
#include <unordered_set>

namespace culift {

/// Works out which files read differently when a macro is set or not.
class SwitchReach {
public:
  SwitchReach(const Files &files) : files_(files) {}

  /// Those of `closure` that mention one of `macros`, or a macro that depends on one of them.
  std::vector<Path> affected(const std::vector<Path> &closure, std::set<std::string_view> macros);

  /// What decides the branches that a header takes in one unit.
  struct Causes {
    llvm::DenseSet<llvm::StringRef> macros; ///< That its conditions test, or that decide how those are defined.
    llvm::hash_code definitions = 0;        ///< Of the unit's files that define one of them, and of the ways there.
  };
  /// Call it with all the files of a graph before that is given below.
  void meet(llvm::ArrayRef<Path> files);
  /// With the unit's `graph`, what decides whether those files are included beside `header` counts too.
  Causes causesOf(Path header, llvm::ArrayRef<llvm::StringRef> tested, const std::vector<Path> &closure,
                  const IncludeGraph *graph);
  llvm::ArrayRef<llvm::StringRef> testedBy(Path header) const;

private:
  void enter(const std::vector<Path> &closure);

  const Files &files_;
  std::vector<Path> closure_; ///< The last one asked about.
  std::unordered_set<Path> members_;
  /// The files that define each macro, among those met so far.
  llvm::DenseMap<llvm::StringRef, std::vector<Path>> definers_;
  std::unordered_set<Path> met_;
};

} // namespace culift
