#include "source/preprocess/project_file_system.h"

#include "source/toolkit_folders.h"

namespace culift {
namespace {

namespace vfs = llvm::vfs;

class OpenFile : public vfs::File {
public:
  OpenFile(vfs::Status status, std::string_view text) : status_(std::move(status)), text_(text) {}

  llvm::ErrorOr<vfs::Status> status() override { return status_; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine &, int64_t, bool, bool) override {
    return llvm::MemoryBuffer::getMemBuffer(text_, status_.getName());
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status status_;
  std::string_view text_;
};

class ProjectFileSystem : public vfs::FileSystem {
public:
  explicit ProjectFileSystem(const Files &files) : files_(files) {}

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine &name) override {
    const Path path(name.str());
    const bool isFolder = files_.isFolder(path);
    if (!isFolder && (!files_.isFile(path) || isToolkitHeader(files_, path)))
      return std::make_error_code(std::errc::no_such_file_or_directory);
    return vfs::Status(name, {0, std::hash<Path>()(path)}, {}, 0, 0, isFolder ? 0 : files_.text(path).size(),
                       isFolder ? llvm::sys::fs::file_type::directory_file : llvm::sys::fs::file_type::regular_file,
                       llvm::sys::fs::all_read);
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine &name) override {
    llvm::ErrorOr<vfs::Status> found = status(name);
    if (!found)
      return found.getError();
    if (found->isDirectory())
      return std::make_error_code(std::errc::is_a_directory);
    return std::unique_ptr<vfs::File>(std::make_unique<OpenFile>(*found, files_.text(Path(name.str()))));
  }

  vfs::directory_iterator dir_begin(const llvm::Twine &, std::error_code &error) override {
    error = std::make_error_code(std::errc::operation_not_supported);
    return {};
  }
  std::error_code setCurrentWorkingDirectory(const llvm::Twine &) override { return {}; }
  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override { return std::string("/"); }

private:
  const Files &files_;
};

} // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> makeProjectFileSystem(const Files &files,
                                                                const std::vector<std::string> &emptyHeaders) {
  auto empty = llvm::makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  for (const std::string &name : emptyHeaders)
    empty->addFile(kEmptyHeaderFolder + "/" + name, 0, llvm::MemoryBuffer::getMemBuffer(""));
  auto both = llvm::makeIntrusiveRefCnt<vfs::OverlayFileSystem>(llvm::makeIntrusiveRefCnt<ProjectFileSystem>(files));
  if (!emptyHeaders.empty())
    both->pushOverlay(empty);
  return both;
}

} // namespace culift
