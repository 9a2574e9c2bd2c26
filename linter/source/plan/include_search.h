#pragma once

#include "model/settings.h"
#include "source/job.h"
#include "text/file_index.h"

#include <map>

#include <llvm/ADT/StringMap.h>
#include <memory>

namespace culift {

/// For each file, what its includes resolve to. Many units share their folders and most of their headers.
using ResolvedIncludes = std::unordered_map<Path, std::vector<Path>>;

struct Closure {
  std::vector<Path> files; ///< The job's file first.
  std::shared_ptr<const ResolvedIncludes> includes;
};

/// Finds the project's files that a job may read, whichever branches are taken.
class IncludeSearch {
public:
  IncludeSearch(const Files &files, const Inventory &inventory);

  /// A header that the job's folders do not hold, but the project does, adds its folder to the job: the trees that we
  /// read often lack the configuration that would name it.
  Closure closure(ParseJob &job);

private:
  Closure search(ParseJob &job);
  Path findIn(Path folder, const std::string &name);
  Path resolve(const FileIndex::IncludeName &include, Path includer, const std::vector<Path> &folders);

  const std::vector<Path> &resolveAll(Path includer, const std::vector<Path> &folders, ResolvedIncludes &known);
  Path guessFolder(const FileIndex::IncludeName &include, Path includer) const;

  const Files &files_;
  /// By file, forced includes and folders: the closure, and the folders as they end up.
  std::map<std::vector<Path>, std::pair<Closure, std::vector<Path>>> closures_;
  std::map<std::vector<Path>, std::shared_ptr<ResolvedIncludes>> resolved_; ///< By the folders.
  llvm::StringMap<std::vector<Path>> byName_;
  std::unordered_map<Path, llvm::StringMap<Path>> found_;
};

} // namespace culift
