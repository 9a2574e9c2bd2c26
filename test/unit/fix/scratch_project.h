#pragma once

#include "model/path.h"

#include <filesystem>
#include <fstream>
#include <map>

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>

namespace culift {

/// File names, from the top of a project, and their texts.
using Tree = std::map<std::string, std::string>;

/// A project in a temporary folder that goes away with it.
class ScratchProject {
public:
  explicit ScratchProject(const Tree &tree = {}) {
    llvm::SmallString<128> folder;
    if (llvm::sys::fs::createUniqueDirectory("culift-test", folder))
      std::abort();
    root_ = Path(folder.str());
    for (const auto &[name, text] : tree)
      write(name, text);
  }
  ~ScratchProject() { std::filesystem::remove_all(root_.str()); }
  ScratchProject(const ScratchProject &) = delete;
  ScratchProject &operator=(const ScratchProject &) = delete;

  Path root() const { return root_; }
  Path operator/(std::string_view name) const { return root_ / name; }

  void write(std::string_view name, std::string_view text) const {
    std::filesystem::create_directories((root_ / name).parent().str());
    std::ofstream((root_ / name).str(), std::ios::binary) << text;
  }

  /// Hidden files too, so that a leftover shows.
  Tree tree() const {
    Tree tree;
    for (const auto &entry : std::filesystem::recursive_directory_iterator(root_.str()))
      if (entry.is_regular_file()) {
        std::ifstream stream(entry.path(), std::ios::binary);
        tree[Path(entry.path().string()).relativeTo(root_)].assign(std::istreambuf_iterator<char>(stream), {});
      }
    return tree;
  }

private:
  Path root_;
};

} // namespace culift
