#include "project/patterns.h"

#include <fnmatch.h>

#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

constexpr std::string_view kAnyFolders = "**";

/// Only the latest "**" is ever retried, which keeps the time polynomial.
bool matchesGlob(const std::vector<std::string> &parts, const std::vector<std::string> &names) {
  size_t part = 0;
  std::optional<std::pair<size_t, size_t>> retry;
  for (size_t name = 0; name < names.size();) {
    if (part < parts.size() && parts[part] == kAnyFolders) {
      retry = {++part, name};
    } else if (part < parts.size() && fnmatch(parts[part].c_str(), names[name].c_str(), 0) == 0) {
      ++part;
      ++name;
    } else if (retry) {
      part = retry->first;
      name = ++retry->second;
    } else {
      return false;
    }
  }
  return part == parts.size();
}

} // namespace

void Patterns::add(std::string_view line) {
  llvm::StringRef text = llvm::StringRef(line).rtrim('\r');
  while (text.ends_with(" ") && !text.ends_with("\\ "))
    text = text.drop_back();
  if (text.starts_with("#"))
    return;
  Pattern pattern;
  pattern.negated = text.consume_front("!");
  pattern.foldersOnly = text.consume_back("/");
  if (text.empty())
    return;
  if (!text.contains('/'))
    pattern.parts.emplace_back(kAnyFolders);
  text.consume_front("/");
  for (const llvm::StringRef part : llvm::split(text, '/'))
    pattern.parts.emplace_back(part);
  // At the end, "**" means everything inside, and not the folder itself.
  if (pattern.parts.back() == kAnyFolders)
    pattern.parts.emplace_back("*");
  patterns_.push_back(std::move(pattern));
}

std::optional<bool> Patterns::verdict(Path path, bool isFolder) const {
  if (patterns_.empty() || path == folder_ || !path.isWithin(folder_))
    return std::nullopt;
  std::vector<std::string> names;
  for (const llvm::StringRef name :
       llvm::split(llvm::StringRef(path.str()).substr(folder_.str().size()).ltrim('/'), '/'))
    names.emplace_back(name);
  for (const Pattern &pattern : llvm::reverse(patterns_))
    if ((isFolder || !pattern.foldersOnly) && matchesGlob(pattern.parts, names))
      return !pattern.negated;
  return std::nullopt;
}

bool Patterns::covers(Path path, bool isFolder) const {
  if (patterns_.empty())
    return false;
  for (; path.isWithin(folder_); path = path.parent(), isFolder = true)
    if (verdict(path, isFolder).value_or(false))
      return true;
  return false;
}

} // namespace culift
