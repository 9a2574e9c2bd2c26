#include "fix/editable.h"

#include "model/error.h"

#include <filesystem>

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

namespace culift {
namespace {

namespace fs = llvm::sys::fs;

bool isWritable(Path path) {
  const llvm::ErrorOr<fs::perms> permissions = fs::getPermissions(path.str());
  return permissions && (*permissions & fs::all_write) != fs::no_perms && fs::can_write(path.str());
}

} // namespace

llvm::Expected<Path> resolveInProject(Path root, Path file) {
  std::error_code rootError;
  std::error_code error;
  const Path realRoot(std::filesystem::canonical(root.str(), rootError).string());
  const Path real(std::filesystem::weakly_canonical(file.str(), error).string());
  if (rootError || error)
    return failure("{} cannot be reached: {}", file.shown(), (rootError ? rootError : error).message());
  if (!real.isWithin(realRoot))
    return failure("{} {} outside the project", file.shown(), file.isWithin(root) ? "is a link to a file" : "is");

  const std::filesystem::path relative = real.relativeTo(realRoot);
  if (llvm::is_contained(relative, ".git"))
    return failure("{} belongs to git", file.shown());
  const std::filesystem::file_status status = std::filesystem::symlink_status(real.str(), error);
  if (exists(status) && !is_regular_file(status))
    return failure("{} is not a regular file", file.shown());
  return root / relative.string();
}

llvm::Error checkWritable(Path file) {
  if (fs::exists(file.str()) && !isWritable(file))
    return failure("{} is read-only", file.shown());
  Path folder = file.parent();
  while (!fs::exists(folder.str()) && !folder.parent().empty())
    folder = folder.parent();
  if (!isWritable(folder))
    return failure("the folder of {} is read-only", file.shown());
  return llvm::Error::success();
}

} // namespace culift
