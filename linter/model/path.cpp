#include "model/path.h"

#include <filesystem>
#include <mutex>
#include <unordered_set>

#include <deque>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace culift {

Path::Path(std::string_view text) {
  llvm::SmallString<256> normal(text);
  if (!text.starts_with('/'))
    std::ignore = llvm::sys::fs::make_absolute(normal);
  if (std::ranges::adjacent_find(normal, [](char a, char b) { return a == '/' && (b == '.' || b == '/'); }) !=
          normal.end() ||
      normal.ends_with("/"))
    llvm::sys::path::remove_dots(normal, /*remove_dot_dot=*/true);
  while (normal.starts_with("//")) // LLVM takes it for the name of a host.
    normal.erase(normal.begin());

  static std::mutex mutex;
  static auto &pool = *new llvm::DenseMap<llvm::StringRef, const std::string *>;
  static auto &texts = *new std::deque<std::string>;
  const std::scoped_lock lock(mutex);
  if (text_ = pool.lookup(normal); !text_) {
    text_ = &texts.emplace_back(normal.str());
    pool[*text_] = text_;
  }
}

const std::string &Path::str() const {
  static const std::string none;
  return text_ ? *text_ : none;
}

std::string_view Path::name() const {
  return std::string_view(str()).substr(str().size() > 1 ? str().rfind('/') + 1 : 0);
}
std::string_view Path::stem() const { return llvm::sys::path::stem(str()); }
std::string_view Path::extension() const { return name().substr(std::min(name().rfind('.'), name().size())); }

Path Path::parent() const {
  const llvm::StringRef folder = llvm::sys::path::parent_path(str());
  return folder.empty() ? Path() : Path(folder);
}

Path Path::operator/(std::string_view other) const {
  return other.starts_with('/') ? Path(other) : Path(llvm::SmallString<256>({str(), "/", other}).str());
}

bool Path::isWithin(Path folder) const {
  const std::string &prefix = folder.str();
  return !folder.empty() && str().starts_with(prefix) &&
         (*this == folder || prefix == "/" || str()[prefix.size()] == '/');
}

std::string Path::relativeTo(Path folder) const {
  if (*this != folder && folder.str().size() > 1 && isWithin(folder))
    return str().substr(folder.str().size() + 1);
  return std::filesystem::path(str()).lexically_relative(folder.str()).string();
}

std::string Path::shown() const { return relativeTo(Path(".")); }

} // namespace culift
