#include "project/inventory.h"

#include <algorithm>

#include <llvm/Support/FileSystem.h>

namespace culift {

Inventory takeInventory(Path root) {
  Inventory inventory;
  std::error_code error;
  for (llvm::sys::fs::recursive_directory_iterator entry(root.str(), error, false), end; entry != end;
       entry.increment(error)) {
    const Path path(entry->path());
    if (path.name() == ".git")
      entry.no_push();
    else if (llvm::sys::fs::is_regular_file(path.str()))
      inventory.files.push_back(path);
  }
  std::ranges::sort(inventory.files);
  return inventory;
}

} // namespace culift
