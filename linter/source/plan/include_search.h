#pragma once

#include "model/settings.h"
#include "source/job.h"
#include "text/file_index.h"

#include <map>

#include <llvm/ADT/StringMap.h>

namespace culift {

/// Finds the project's files that a job may read, whichever branches are taken.
class IncludeSearch {
public:
  IncludeSearch(const Files &files, const Inventory &inventory);

  /// The job's file first. A header that the job's folders do not hold, but the project does, adds its folder to the
  /// job: the trees that we read often lack the configuration that would name it.
  std::vector<Path> closure(ParseJob &job);

private:
  using Resolved = std::unordered_map<Path, std::vector<Path>>;

  std::vector<Path> search(ParseJob &job);
  Path findIn(Path folder, const std::string &name);
  Path resolve(const FileIndex::IncludeName &include, Path includer, const std::vector<Path> &folders);
  /// For each of the file's includes, what it resolves to. Many units share their folders and most of their headers.
  const std::vector<Path> &resolveAll(Path includer, const std::vector<Path> &folders, Resolved &known);
  Path guessFolder(const FileIndex::IncludeName &include, Path includer) const;

  const Files &files_;
  /// By file, forced includes and folders: the closure, and the folders as they end up.
  std::map<std::vector<Path>, std::pair<std::vector<Path>, std::vector<Path>>> closures_;
  std::map<std::vector<Path>, Resolved> resolved_; ///< By the folders.
  llvm::StringMap<std::vector<Path>> byName_;
  std::unordered_map<Path, llvm::StringMap<Path>> found_;
};

} // namespace culift
