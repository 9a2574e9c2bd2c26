#include "model/path.h"

#include <filesystem>
#include <mutex>
#include <unordered_set>

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace culift {

Path::Path(std::string_view text) {
  llvm::SmallString<256> normal(text);
  if (!text.starts_with('/'))
    std::ignore = llvm::sys::fs::make_absolute(normal);
  llvm::sys::path::remove_dots(normal, /*remove_dot_dot=*/true);
  while (normal.starts_with("//"))
    normal.erase(normal.begin());

  static std::mutex mutex;
  static auto &pool = *new std::unordered_set<std::string>;
  const std::scoped_lock lock(mutex);
  text_ = &*pool.emplace(normal).first;
}

const std::string &Path::str() const {
  static const std::string none;
  return text_ ? *text_ : none;
}

std::string_view Path::name() const { return llvm::sys::path::filename(str()); }
std::string_view Path::stem() const { return llvm::sys::path::stem(str()); }
std::string_view Path::extension() const { return llvm::sys::path::extension(str()); }

Path Path::parent() const {
  const llvm::StringRef folder = llvm::sys::path::parent_path(str());
  return folder.empty() ? Path() : Path(folder);
}

Path Path::operator/(std::string_view other) const {
  return other.starts_with('/') ? Path(other) : Path(str() + "/" + std::string(other));
}

bool Path::isWithin(Path folder) const {
  const std::string &prefix = folder.str();
  return !folder.empty() && str().starts_with(prefix) &&
         (*this == folder || prefix == "/" || str()[prefix.size()] == '/');
}

std::string Path::relativeTo(Path folder) const {
  return std::filesystem::path(str()).lexically_relative(folder.str()).string();
}

std::string Path::shown() const { return relativeTo(Path(".")); }

} // namespace culift
