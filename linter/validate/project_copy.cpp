#include "validate/project_copy.h"

#include "model/error.h"
#include "model/files.h"
#include "validate/relocation.h"
#include "validate/workspace.h"

#include <fstream>

#include "machine/write_fence.h"
#include <llvm/ADT/STLExtras.h>
#include <unistd.h>

namespace culift {
namespace {

namespace fs = std::filesystem;

// Larger text files are data, which is copied without being searched for paths.
constexpr uintmax_t kLargestRelocated = uintmax_t{4} << 20;
constexpr std::chrono::sys_seconds kLongAgo = std::chrono::sys_days(std::chrono::January / 2 / 1980);

// A larger file is data that is only read. A larger tree outside the project is an installation.
constexpr uintmax_t kLargestCopied = uintmax_t{64} << 20;
constexpr size_t kMostLinkedEntries = 2000;

bool isSmallTree(Path folder) {
  std::error_code error;
  size_t count = 0;
  for (fs::recursive_directory_iterator entry(folder.str(), error), end;
       !error && entry != end && count < kMostLinkedEntries; entry.increment(error))
    ++count;
  return !error && count < kMostLinkedEntries;
}

bool exists(Path path) {
  std::error_code ignored;
  return fs::exists(path.str(), ignored);
}

std::string startOf(Path file) {
  std::string start(32, '\0');
  start.resize(std::ifstream(file.str(), std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  return start;
}

bool isCompiled(Path file) {
  const std::string start = startOf(file);
  return start.starts_with("\177ELF") || start.starts_with("!<arch>") || start.starts_with("!<thin>") ||
         file.extension() == ".ptx" || file.extension() == ".fatbin";
}

/// CMake's output remembers the old compiler and the original's place.
bool isFromCMake(Path entry) {
  if (exists(entry / "CMakeCache.txt") && exists(entry / "CMakeFiles") && !exists(entry / "CMakeLists.txt"))
    return true;
  return entry.name() == "CMakeCache.txt" || entry.name() == "CMakeFiles" ||
         (entry.name() == "Makefile" && isGeneratedMakefile(entry));
}

bool isGitObjectStore(Path folder) {
  return folder.name() == "objects" && exists(folder / "../HEAD") && llvm::StringRef(folder.str()).contains("/.git/");
}

llvm::Error cannotCopy(Path path, std::error_code error) {
  return error ? failure("cannot copy {}: {}", path.shown(), error.message()) : llvm::Error::success();
}

} // namespace

bool isGeneratedMakefile(Path file) {
  std::error_code ignored;
  return fs::is_regular_file(file.str(), ignored) && startOf(file).starts_with("# CMAKE generated file");
}

ProjectCopy::ProjectCopy(Path original, Path copy) : original_(original), copy_(copy) {
  std::error_code ignored;
  realOriginal_ = Path(fs::weakly_canonical(original.str(), ignored).string());
}

std::string ProjectCopy::inward(std::string_view text) const {
  std::string moved = relocate(relocate(text, original_, copy_), realOriginal_, copy_);
  // The same folder, spelled through a link.
  const std::string name = fmt::format("/{}", realOriginal_.name());
  for (size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const size_t start = text.find('/', text.find_last_of(" \t\n=:;,\"'(<", at) + 1);
    const Path alias(text.substr(start, at + name.size() - start));
    if (std::error_code ignored;
        alias != original_ && alias != realOriginal_ && fs::equivalent(alias.str(), realOriginal_.str(), ignored))
      moved = relocate(moved, alias, copy_);
  }
  return moved;
}

std::string ProjectCopy::outward(std::string_view text) const { return relocate(text, copy_, original_); }

Path ProjectCopy::makeHome(Path home) const {
  std::error_code ignored;
  const Path real(fs::weakly_canonical(home.str(), ignored).string());
  if (!realOriginal_.isWithin(real) || realOriginal_ == real || real.parent().empty())
    return {};
  const Path top = copy_.parent().parent() / fmt::format("home-{}", copy_.parent().name());
  for (Path inner = realOriginal_; inner != real; inner = inner.parent()) {
    const Path folder = top / inner.parent().relativeTo(real);
    fs::create_directories(folder.str(), ignored);
    for (const Path entry : Files().list(inner.parent()))
      fs::create_symlink((entry == realOriginal_ ? copy_ : entry).str(), (folder / entry.name()).str(), ignored);
  }
  return top;
}

llvm::Error ProjectCopy::copyLink(Path link, Path copy) {
  std::error_code error;
  const fs::path written = fs::read_symlink(link.str(), error);
  const Path target = link.parent() / written.string();
  std::error_code isLoop;
  const Path real(fs::weakly_canonical(target.str(), isLoop).string());
  Path pointee = target;
  if (target.isWithin(original_))
    pointee = counterpartOf(target);
  else if (!isLoop && real.isWithin(realOriginal_))
    pointee = copy_ / real.relativeTo(realOriginal_);
  // What lies outside is copied too, or a build would write through the link.
  else if (!isLoop && exists(real) && !realOriginal_.isWithin(real) && !copy_.isWithin(real) &&
           !real.isWithin(Path("/dev")) && sources_.insert(real).second) {
    if (fs::is_regular_file(real.str(), isLoop))
      return copyFile(real, copy);
    if (fs::is_directory(real.str(), isLoop) && isSmallTree(real))
      return copyFolder(real, copy, {});
  }
  if (!error)
    fs::create_symlink(pointee.str(), copy.str(), error);
  return cannotCopy(link, error);
}

llvm::Error ProjectCopy::copyFile(Path file, Path copy) {
  std::error_code error;
  const fs::file_time_type modified = fs::last_write_time(file.str(), error);
  if (error || access(file.str().c_str(), R_OK) != 0) {
    unreadable_.push_back(file);
    return llvm::Error::success();
  }
  if (fs::file_size(file.str(), error) > kLargestCopied && !isCompiled(file) && WriteFence::isAvailable()) {
    fs::create_symlink(file.str(), copy.str(), error);
    return cannotCopy(file, error);
  }
  if (!fs::copy_file(file.str(), copy.str(), error))
    return cannotCopy(file, error);
  fs::permissions(copy.str(), fs::perms::owner_write, fs::perm_options::add, error);

  const Files disk;
  const std::string_view text = fs::file_size(copy.str(), error) <= kLargestRelocated ? disk.text(copy) : "";
  if (text.find('\0') == std::string_view::npos)
    if (const std::string moved = inward(text); moved != text)
      if (llvm::Error failed = writeScratchFile(copy, moved))
        return failed;
  // Whatever a compiler made looks older than any source, so a build that can remake it does, even one that culift
  // cannot read. Other times are kept, or generated files such as configure would be made again.
  fs::last_write_time(
      copy.str(), isCompiled(copy) && !keepsBuild ? fs::file_time_type::clock::from_sys(kLongAgo) : modified, error);
  return cannotCopy(file, error);
}

llvm::Error ProjectCopy::copyFolder(Path folder, Path copy, const std::set<Path> &remade) {
  // Builds ask git for a version. The history is large, and git can read it where it is.
  if (isGitObjectStore(folder))
    return writeScratchFile(copy / "info/alternates", folder.str() + "\n");
  std::error_code error;
  if (fs::create_directories(copy.str(), error); error)
    return cannotCopy(folder, error);
  if (access(folder.str().c_str(), R_OK | X_OK) != 0)
    unreadable_.push_back(folder);
  for (const Path entry : Files().list(folder)) {
    const fs::file_status status = fs::symlink_status(entry.str(), error);
    if (remade.contains(entry) || (isFromCMake(entry) && !keepsBuild)) {
      leftOut_.push_back(entry);
      continue;
    }
    if (llvm::Error failed = is_symlink(status)        ? copyLink(entry, copy / entry.name())
                             : is_directory(status)    ? copyFolder(entry, copy / entry.name(), remade)
                             : is_regular_file(status) ? copyFile(entry, copy / entry.name())
                                                       : llvm::Error::success())
      return failed;
  }
  return llvm::Error::success();
}

llvm::Error ProjectCopy::fill(const std::set<Path> &remade, std::span<const FileChange> changes) {
  sources_.insert(realOriginal_);
  // A linked work tree shares its repository with others.
  const Files disk;
  if (llvm::StringRef link = disk.text(original_ / ".git"); link.consume_front("gitdir:")) {
    const Path git = realOriginal_ / link.trim();
    sources_.insert(git / llvm::StringRef(disk.text(git / "commondir")).trim());
  }
  if (llvm::Error error = copyFolder(original_, copy_, remade))
    return error;
  for (const FileChange &change : changes)
    if (llvm::none_of(leftOut_, [&](Path path) { return change.file.isWithin(path); }))
      if (llvm::Error error = writeScratchFile(counterpartOf(change.file), inward(change.after)))
        return error;
  timesWhenFilled_ = fileTimes();
  return llvm::Error::success();
}

ProjectCopy::Times ProjectCopy::fileTimes() const {
  Times times;
  std::error_code error;
  std::error_code ignored;
  for (fs::recursive_directory_iterator entry(copy_.str(), fs::directory_options::skip_permission_denied, error), end;
       !error && entry != end; entry.increment(error))
    if (!entry->is_symlink(ignored) && entry->is_regular_file(ignored))
      times.emplace(entry->path().string(), entry->last_write_time(ignored));
  return times;
}

std::vector<Path> ProjectCopy::newFiles() const {
  std::vector<Path> files;
  for (const auto &[file, time] : fileTimes())
    if (const auto before = timesWhenFilled_.find(file); before == timesWhenFilled_.end() || before->second != time)
      files.push_back(file);
  return files;
}

} // namespace culift
