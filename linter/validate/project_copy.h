#pragma once

#include "fix/file_change.h"

#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <vector>

#include <llvm/Support/Error.h>

namespace culift {

/// A copy of a project that can be built without reaching back into the original, and without reusing an old build.
class ProjectCopy {
public:
  ProjectCopy(Path original, Path copy);

  /// Copies all but `remade` and what CMake generated, with `changes` applied.
  llvm::Error fill(const std::set<Path> &remade, std::span<const FileChange> changes);

  Path root() const { return copy_; }
  Path counterpartOf(Path original) const { return copy_ / original.relativeTo(original_); }
  /// `text` with its paths into the original leading into the copy, and the reverse.
  std::string inward(std::string_view text) const;
  std::string outward(std::string_view text) const;

  /// In the original's terms.
  const std::vector<Path> &leftOut() const { return leftOut_; }
  const std::vector<Path> &unreadable() const { return unreadable_; }
  /// The original, and all that its links lead to, without links.
  const std::set<Path> &sources() const { return sources_; }
  /// A home folder in which the way to the project leads to the copy. Empty if the project lies elsewhere.
  Path makeHome(Path home) const;
  /// From now on only later changes are new.
  void mark() { timesWhenFilled_ = fileTimes(); }
  /// For a tree that is built already, and must stay so.
  bool keepsBuild = false;

  /// The files that were made or changed since fill(), sorted.
  std::vector<Path> newFiles() const;

private:
  using Times = std::map<Path, std::filesystem::file_time_type>;

  llvm::Error copyFolder(Path folder, Path copy, const std::set<Path> &remade);
  llvm::Error copyFile(Path file, Path copy);
  llvm::Error copyLink(Path link, Path copy);
  Times fileTimes() const;

  Path original_;
  Path realOriginal_;
  Path copy_;
  std::set<Path> sources_;
  std::vector<Path> leftOut_;
  std::vector<Path> unreadable_;
  Times timesWhenFilled_;
};

/// Whether CMake wrote this Makefile.
bool isGeneratedMakefile(Path file);

} // namespace culift
