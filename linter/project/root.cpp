#include "project/root.h"

#include "builds/systems.h"
#include "model/error.h"
#include "model/file_kinds.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace culift {
namespace {

namespace fs = llvm::sys::fs;

/// The home folder, those above it, and /tmp and its like hold many projects: nobody means all of them unasked.
bool holdsManyProjects(Path folder) {
  llvm::SmallString<256> home;
  if (!fs::real_path("~", home, /*expand_tilde=*/true) && Path(home.str()).isWithin(folder))
    return true;
  const llvm::ErrorOr<fs::perms> permissions = fs::getPermissions(folder.str());
  return folder.parent().empty() || (permissions && (*permissions & fs::sticky_bit));
}

template <typename Predicate>
Path nearest(Path folder, Predicate holds) {
  while (!folder.empty() && !holds(folder))
    folder = folder.parent();
  return folder;
}

Path commonFolder(const std::vector<Path> &paths) {
  const Path first = fs::is_directory(paths.front().str()) ? paths.front() : paths.front().parent();
  return nearest(first,
                 [&](Path folder) { return llvm::all_of(paths, [&](Path path) { return path.isWithin(folder); }); });
}

Path unmarkedRoot(Path start, bool isGiven) {
  const Path here(".");
  if (start.isWithin(here)) {
    Path top = isGiven || holdsManyProjects(here) ? start : here;
    for (Path folder = start; folder.isWithin(here) && !holdsManyProjects(folder); folder = folder.parent())
      if (top.isWithin(folder) && startsBuild(folder))
        top = folder;
    return top;
  }
  if (isGiven)
    return start;
  const Path top = nearest(start, [](Path folder) { return holdsManyProjects(folder) || startsBuild(folder); });
  return holdsManyProjects(top) ? start : top;
}

} // namespace

bool startsWorkTree(Path folder) { return fs::exists((folder / ".git").str()); }

Path gitTop(Path folder) {
  const Path top = nearest(folder, startsWorkTree);
  return top.empty() || holdsManyProjects(top) ? Path() : top;
}

llvm::Expected<ProjectPlace> locateProject(const std::vector<Path> &paths) {
  const Path start = commonFolder(paths);
  const Path configured = nearest(start, [](Path folder) { return fs::exists((folder / kConfigName).str()); });
  // Were it passed over, its excludes would not protect anything.
  if (const Path folder = nearest(start, [](Path each) { return fs::exists((each / ".culift.yml").str()); });
      !folder.empty() && (configured.empty() || !configured.isWithin(folder)))
    return failure("'{}' is not read; rename it to {}", (folder / ".culift.yml").shown(), kConfigName);
  ProjectPlace place{.root = configured, .config = configured.empty() ? Path() : configured / kConfigName};
  if (configured.empty() || holdsManyProjects(configured))
    place.root = gitTop(start);
  if (!place.root.empty())
    return place;

  // Containers often make the checkout the home folder.
  if (const Path here("."); here == configured && startsBuild(here))
    return ProjectPlace{here, place.config};

  place.root = unmarkedRoot(start, llvm::is_contained(paths, start));
  const auto isAtTop = [&](Path path) { return path == place.root || path.parent() == place.root; };
  if (holdsManyProjects(place.root) && !llvm::all_of(paths, isAtTop))
    return failure("the paths are not in one project, and share only '{}'; check them one by one", place.root.str());
  return place;
}

} // namespace culift
