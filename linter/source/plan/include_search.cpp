#include "source/plan/include_search.h"

#include "knowledge/toolkit_headers.h"
#include "source/toolkit_folders.h"

#include <algorithm>
#include <unordered_set>

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace culift {
namespace {

size_t sharedFolders(Path a, Path b) {
  const auto end = std::ranges::mismatch(a.str(), b.str()).in1;
  return std::count(a.str().begin(), end, '/');
}

} // namespace

IncludeSearch::IncludeSearch(const Files &files, const Inventory &inventory) : files_(files) {
  for (const Path file : llvm::concat<const Path>(inventory.files, inventory.ignored))
    byName_[file.name()].push_back(file);
  for (auto &named : byName_)
    llvm::sort(named.second);
}

Path IncludeSearch::findIn(Path folder, const std::string &name) {
  const auto [entry, added] = found_[folder].try_emplace(name);
  if (added && files_.isFile(folder / name) && !isToolkitHeader(files_, folder / name))
    entry->second = folder / name;
  return entry->second;
}

Path IncludeSearch::resolve(const FileIndex::IncludeName &include, Path includer, const std::vector<Path> &folders) {
  Path found = include.isAngled ? Path() : findIn(includer.parent(), include.name);
  for (size_t i = 0; found.empty() && i < folders.size(); ++i)
    found = findIn(folders[i], include.name);
  return found;
}

const std::vector<Path> &IncludeSearch::resolveAll(Path includer, const std::vector<Path> &folders,
                                                   ResolvedIncludes &known) {
  const auto [entry, isNew] = known.try_emplace(includer);
  if (isNew)
    for (const FileIndex::IncludeName &include : indexOf(files_, includer).includes)
      entry->second.push_back(resolve(include, includer, folders));
  return entry->second;
}

Path IncludeSearch::guessFolder(const FileIndex::IncludeName &include, Path includer) const {
  const auto candidates = byName_.find(llvm::sys::path::filename(include.name));
  if (candidates == byName_.end())
    return {};
  // A project's own cuda.h or time.h does not stand in for the real one, but a whole copy of a library does.
  const HeaderOrigin origin = describeHeader(include.name).origin;
  const bool mayBeBundled = include.name.starts_with("cutil") || include.name.starts_with("shr");
  if (origin != HeaderOrigin::Unknown && !mayBeBundled)
    return {};
  const std::string suffix = "/" + include.name;
  const auto fits = [&](Path candidate) { return candidate != includer && candidate.str().ends_with(suffix); };
  // Among sorted paths, the one that shares most with the includer is a neighbour of its place.
  const std::vector<Path> &all = candidates->second;
  const auto place = std::ranges::lower_bound(all, includer);
  const auto before = std::find_if(std::make_reverse_iterator(place), all.rend(), fits);
  const auto after = std::find_if(place, all.end(), fits);
  const size_t shared = std::max(before == all.rend() ? 0 : sharedFolders(*before, includer),
                                 after == all.end() ? 0 : sharedFolders(*after, includer));
  const auto equals =
      std::partition_point(all.begin(), place, [&](Path each) { return sharedFolders(each, includer) < shared; });
  const auto first = std::find_if(equals, all.end(), fits);
  const Path nearest = first == all.end() ? Path() : *first;
  return nearest.empty() ? Path() : Path(nearest.str().substr(0, nearest.str().size() - include.name.size()));
}

Closure IncludeSearch::closure(ParseJob &job) {
  std::vector key{job.file};
  llvm::append_range(key, job.forcedIncludes);
  key.emplace_back();
  llvm::append_range(key, job.includeFolders);
  const auto [entry, isNew] = closures_.try_emplace(std::move(key));
  auto &[reached, folders] = entry->second;
  if (isNew) {
    reached = search(job);
    folders = job.includeFolders;
  }
  job.includeFolders = folders;
  return reached;
}

Closure IncludeSearch::search(ParseJob &job) {
  std::vector<Path> reached;
  llvm::DenseSet<const std::string *> seen;
  const auto reach = [&](Path file) {
    if (!file.empty() && seen.insert(&file.str()).second)
      reached.push_back(file);
  };
  // A new folder may also hold headers that were given up on earlier, so the search starts again.
  for (size_t folderCount = SIZE_MAX; folderCount != job.includeFolders.size();) {
    folderCount = job.includeFolders.size();
    const std::vector<Path> folders = job.includeFolders;
    ResolvedIncludes &known = *resolved_.try_emplace(folders, std::make_shared<ResolvedIncludes>()).first->second;
    reached.clear();
    seen.clear();
    reach(job.file);
    llvm::for_each(job.forcedIncludes, reach);
    for (size_t next = 0; next < reached.size();) {
      const Path includer = reached[next++];
      const std::vector<Path> &resolved = resolveAll(includer, folders, known);
      for (const auto &[include, inFolders] : llvm::zip(indexOf(files_, includer).includes, resolved)) {
        const Path found = inFolders.empty() && folderCount != job.includeFolders.size()
                               ? resolve(include, includer, job.includeFolders)
                               : inFolders;
        reach(found);
        const Path folder = found.empty() ? guessFolder(include, includer) : Path();
        if (!folder.empty() && !llvm::is_contained(job.includeFolders, folder)) {
          job.includeFolders.push_back(folder);
          reach(findIn(folder, include.name));
        }
      }
    }
  }
  return {std::move(reached), resolved_.at(job.includeFolders)};
}

} // namespace culift
