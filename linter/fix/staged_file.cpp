#include "fix/staged_file.h"

#include "model/error.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

namespace culift {
namespace {

llvm::Error cannotWrite(Path file, std::error_code error) {
  return error ? failure("cannot write {}: {}", file.shown(), error.message()) : llvm::Error::success();
}

/// Access control lists and security labels are among them.
void copyAttributes(Path from, int to) {
  std::string names(XATTR_LIST_MAX, '\0');
  std::string value(XATTR_SIZE_MAX, '\0');
  names.resize(std::max<ssize_t>(0, listxattr(from.str().c_str(), names.data(), names.size())));
  for (const char *name = names.data(); *name != '\0'; name += std::string_view(name).size() + 1)
    if (const ssize_t size = getxattr(from.str().c_str(), name, value.data(), value.size()); size >= 0)
      fsetxattr(to, name, value.data(), size, 0);
}

/// Only the superuser may give a file away, and some file systems have no modes, so none of this can be required.
void copyMetadata(Path from, const struct stat &status, int to) {
  if (fchown(to, status.st_uid, status.st_gid) != 0)
    std::ignore = fchown(to, static_cast<uid_t>(-1), status.st_gid);
  copyAttributes(from, to);
  fchmod(to, status.st_mode & ALLPERMS);
}

} // namespace

Path stagingPlaceOf(Path file) {
  return file.parent() / fmt::format(".culift-new-{:016x}", llvm::xxh3_64bits(file.name()));
}

llvm::Error stage(Path file, std::string_view text, unsigned newMode) {
  if (const std::error_code error = llvm::sys::fs::create_directories(file.parent().str()))
    return cannotWrite(file, error);
  struct stat status{};
  const bool exists = stat(file.str().c_str(), &status) == 0;
  discardStaged(file);
  const int descriptor = open(stagingPlaceOf(file).str().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                              exists ? S_IRUSR | S_IWUSR : newMode);
  if (descriptor < 0)
    return cannotWrite(file, llvm::errnoAsErrorCode());

  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true, /*unbuffered=*/true);
  stream << text;
  if (exists)
    copyMetadata(file, status, descriptor);
  const std::error_code syncError = fsync(descriptor) == 0 ? std::error_code() : llvm::errnoAsErrorCode();
  stream.close();
  const std::error_code error = stream.has_error() ? stream.error() : syncError;
  stream.clear_error();
  return cannotWrite(file, error);
}

llvm::Error commitStaged(Path file) {
  if (const std::error_code error = llvm::sys::fs::rename(stagingPlaceOf(file).str(), file.str()))
    return cannotWrite(file, error);
  // After a power cut, a later rename must not be there without this one.
  if (const int folder = open(file.parent().str().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC); folder >= 0) {
    fsync(folder);
    close(folder);
  }
  return llvm::Error::success();
}

void discardStaged(Path file) { unlink(stagingPlaceOf(file).str().c_str()); }

} // namespace culift
