#include "model/files.h"

#include "model/error.h"

#include <limits>
#include <set>

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

namespace culift {

namespace fs = llvm::sys::fs;

llvm::Expected<std::string_view> Files::original(Path file) const {
  if (const auto known = read_.find(file); known != read_.end())
    return known->second;
  fs::file_status status;
  if (const std::error_code error = fs::status(file.str(), status))
    return llvm::errorCodeToError(error);
  if (!fs::is_regular_file(status))
    return failure("not a regular file");
  if (status.getSize() > kLargestText)
    return failure("larger than the limit of {} MiB", kLargestText >> 20);
  // Read, not mapped: a running build may cut the file short.
  const auto buffer = llvm::MemoryBuffer::getFile(file.str(), /*IsText=*/false, /*RequiresNullTerminator=*/true,
                                                  /*IsVolatile=*/true);
  if (!buffer)
    return llvm::errorCodeToError(buffer.getError());
  std::string &text = read_.emplace(file, (*buffer)->getBuffer()).first->second;
  if (const Encoding encoding = decode(text); encoding != Encoding::Plain)
    encodings_[file] = encoding;
  return text;
}

llvm::Expected<std::string_view> Files::read(Path file) const {
  if (questions_)
    questions_->texts.insert(file);
  if (const auto changed = overlay_.find(file); changed != overlay_.end())
    return changed->second;
  if (const auto generated = generated_.find(file); generated != generated_.end())
    return generated->second;
  return original(file);
}

Encoding Files::encodingOf(Path file) const {
  llvm::consumeError(original(file).takeError());
  const auto known = encodings_.find(file);
  return known == encodings_.end() ? Encoding::Plain : known->second;
}

std::string Files::saved(Path file, std::string_view text) const {
  return std::string(markOf(encodingOf(file))) + encode(text, encodingOf(file));
}

Span Files::savedSpan(Span span) const {
  if (encodingOf(span.file) == Encoding::Plain)
    return span;
  const size_t begin = saved(span.file, text(span.file).substr(0, span.offset)).size();
  return Span::between(span.file, begin, begin + encode(text(span), encodingOf(span.file)).size());
}

void Files::assumeGenerated(std::map<Path, std::string> texts) const {
  for (const auto &[file, text] : generated_)
    derived_.erase(file);
  generated_.clear();
  generatedFolders_.clear();
  std::erase_if(texts, [&](const auto &entry) { return isFile(entry.first); });
  generated_ = std::move(texts);
  for (const auto &[file, text] : generated_) {
    derived_.erase(file);
    for (Path folder = file.parent(); !folder.empty() && !isFolder(folder); folder = folder.parent())
      generatedFolders_.insert(folder);
  }
}

std::string_view Files::text(Path file) const { return llvm::expectedToOptional(read(file)).value_or(""); }

std::string_view Files::text(Span span) const {
  const std::string_view whole = span ? text(span.file) : "";
  return span.offset <= whole.size() ? whole.substr(span.offset, span.length) : "";
}

Files::Kind Files::kindOf(Path path) const {
  if (questions_)
    questions_->kinds.insert(path);
  if (generatedFolders_.contains(path))
    return Kind::Folder;
  const auto [entry, added] = kinds_.try_emplace(path, Kind::Other);
  fs::file_status status;
  if (added && !fs::status(path.str(), status))
    entry->second = fs::is_regular_file(status) ? Kind::File : fs::is_directory(status) ? Kind::Folder : Kind::Other;
  return entry->second;
}

bool Files::isFile(Path path) const {
  return kindOf(path) == Kind::File || overlay_.contains(path) || generated_.contains(path);
}
bool Files::isFolder(Path path) const { return kindOf(path) == Kind::Folder; }

std::vector<Path> Files::list(Path folder) const {
  if (questions_)
    questions_->listings.insert(folder);
  std::set<Path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder.str(), error), end; !error && entry != end; entry.increment(error))
    entries.emplace(entry->path());
  for (const auto &[file, text] : overlay_)
    if (file.parent() == folder)
      entries.insert(file);
  return {entries.begin(), entries.end()};
}

std::optional<int64_t> Files::modified(Path file) const {
  if (overlay_.contains(file))
    return std::numeric_limits<int64_t>::max();
  fs::file_status status;
  if (fs::status(file.str(), status))
    return std::nullopt;
  return status.getLastModificationTime().time_since_epoch().count();
}

void Files::overlay(Path file, std::string text) {
  llvm::consumeError(original(file).takeError());
  overlay_[file] = std::move(text);
  derived_.erase(file);
}

} // namespace culift
