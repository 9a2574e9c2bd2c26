#include "project/git_ignore.h"

#include "project/git_index.h"
#include "project/root.h"

#include <algorithm>

#include <llvm/ADT/StringExtras.h>

namespace culift {

GitIgnore GitIgnore::startingAt(const Files &files, Path folder) {
  const Path top = gitTop(folder);
  if (top.empty() || top == folder)
    return GitIgnore().inside(files, folder);
  const GitIgnore above = startingAt(files, folder.parent());
  return (above.ignores(folder, true) ? GitIgnore() : above).inside(files, folder);
}

GitIgnore GitIgnore::inside(const Files &files, Path folder) const {
  GitIgnore inner;
  const bool isIgnored = ignores(folder, true);
  if (!isIgnored && startsWorkTree(folder)) {
    inner.tracked_ = std::make_shared<const std::vector<Path>>(trackedFiles(folder));
    inner.read(files, sharedGitFolder(files, folder) / "info/exclude", folder);
  } else {
    inner = *this;
    inner.isAllIgnored_ = isIgnored;
  }
  inner.read(files, folder / ".gitignore", folder);
  return inner;
}

bool GitIgnore::ignores(Path entry, bool isFolder) const {
  if (tracked_ && std::ranges::binary_search(*tracked_, entry))
    return false;
  if (isAllIgnored_)
    return true;
  for (const auto &list : llvm::reverse(lists_))
    if (const std::optional<bool> verdict = list->verdict(entry, isFolder))
      return *verdict;
  return false;
}

void GitIgnore::read(const Files &files, Path list, Path folder) {
  const llvm::StringRef text = files.text(list);
  if (text.empty())
    return;

  Patterns patterns(folder);
  for (const llvm::StringRef line : llvm::split(text, '\n'))
    patterns.add(line);
  lists_.push_back(std::make_shared<const Patterns>(std::move(patterns)));
}

} // namespace culift
