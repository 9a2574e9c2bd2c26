#include "project/inventory.h"

#include "model/file_kinds.h"
#include "project/git_ignore.h"

#include <set>

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>

namespace culift {
namespace {

namespace fs = llvm::sys::fs;

bool has(Path folder, std::string_view name) { return fs::exists((folder / name).str()); }

bool isBookkeeping(Path entry) {
  const std::string_view name = entry.name();
  return name == ".git" || name == ".hg" || name == ".svn" || name == ".culift-journal" ||
         name.starts_with(".culift-new-");
}

/// Other people's software, which the upgrade replaces as a whole.
bool isInstallation(Path folder) {
  return folder.name() == "site-packages" || folder.name() == "node_modules" || has(folder, "pyvenv.cfg") ||
         has(folder, "conda-meta") || (has(folder, "bin/nvcc") && has(folder, "nvvm"));
}

bool isGeneratedByCMake(Path folder) {
  return folder.name() == "CMakeFiles" ||
         (has(folder, "CMakeCache.txt") && has(folder, "CMakeFiles") && !has(folder, "CMakeLists.txt"));
}

class Surveyor {
public:
  Surveyor(Path root, const Patterns &excluded) : root_(root), excluded_(excluded) {}

  void take(Path path) {
    const bool isFolder = fs::is_directory(path.str());
    if (checkedFolders_.contains(path) || excluded_.covers(path, isFolder))
      return;
    if (isFolder)
      walk(path, GitIgnore::startingAt(files_, path), /*isGenerated=*/false);
    else
      checked_.insert(path);
  }

  Survey finish() {
    std::erase_if(ignored_, [&](Path file) { return checked_.contains(file); });
    return {{{checked_.begin(), checked_.end()}, {ignored_.begin(), ignored_.end()}}, std::move(gaps_)};
  }

private:
  void walk(Path folder, const GitIgnore &git, bool isGenerated) {
    std::error_code error;
    for (fs::directory_iterator entry(folder.str(), error, /*follow_symlinks=*/false), end; !error && entry != end;
         entry.increment(error)) {
      const Path path(entry->path());
      const fs::file_type type =
          entry->type() == fs::file_type::type_unknown ? fs::get_file_type(path.str(), false) : entry->type();
      const bool isFolder = type == fs::file_type::directory_file;
      if (isBookkeeping(path) || excluded_.verdict(path, isFolder).value_or(false))
        continue;
      const bool isIgnored = isGenerated || git.ignores(path, isFolder);
      if (isFolder && !isInstallation(path))
        descend(path, git, isGenerated || isGeneratedByCMake(path), isIgnored);
      else if (type == fs::file_type::regular_file || (type == fs::file_type::symlink_file && isUsefulLink(path)))
        (isIgnored ? ignored_ : checked_).insert(path);
    }
    if (error)
      gaps_.push_back({Span::whole(folder), "cannot list this folder, so nothing in it was checked: " + error.message(),
                       /*isTotal=*/!isGenerated && !git.ignores(folder / "source.cu", false)});
  }

  void descend(Path folder, const GitIgnore &git, bool isGenerated, bool isIgnored) {
    if (!isGenerated && !isIgnored)
      checkedFolders_.insert(folder);
    walk(folder, git.inside(files_, folder), isGenerated);
  }

  /// A linked source is checked where it really is. A linked Makefile is a build of its own.
  bool isUsefulLink(Path link) const {
    llvm::SmallString<256> target;
    return !isSourceFile(link) && !fs::real_path(link.str(), target) && Path(target.str()).isWithin(root_) &&
           fs::is_regular_file(target);
  }

  Path root_;
  const Patterns &excluded_;
  Files files_;
  std::set<Path> checked_, ignored_, checkedFolders_;
  std::vector<Gap> gaps_;
};

} // namespace

Survey surveyProject(Path root, const std::vector<Path> &named, const Patterns &excluded) {
  Surveyor surveyor(root, excluded);
  surveyor.take(root);
  for (const Path path : named)
    if (path != root)
      surveyor.take(path);
  return surveyor.finish();
}

} // namespace culift
