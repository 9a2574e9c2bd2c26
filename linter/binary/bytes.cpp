#include "binary/bytes.h"

#include "model/error.h"

#include <algorithm>
#include <cerrno>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace culift {

struct Bytes::Source {
  int descriptor = -1;
  std::string contents;

  ~Source() {
    if (descriptor >= 0)
      ::close(descriptor);
  }
};

Bytes::Bytes(std::shared_ptr<const Source> source, uint64_t start, uint64_t size)
    : source_(std::move(source)), start_(start), size_(size) {}

Bytes::Bytes(std::string contents) : size_(contents.size()) {
  const auto source = std::make_shared<Source>();
  source->contents = std::move(contents);
  source_ = source;
}

llvm::Error Bytes::tooLarge() {
  return llvm::createStringError(std::make_error_code(std::errc::not_supported),
                                 fmt::format("a part of it is larger than the limit of {} MiB", kLargestRead >> 20));
}

llvm::Expected<Bytes> Bytes::open(Path file) {
  struct stat status = {};
  if (::stat(file.str().c_str(), &status) != 0)
    return llvm::errorCodeToError(llvm::errnoAsErrorCode());
  if (!S_ISREG(status.st_mode))
    return failure("not a regular file");
  const auto source = std::make_shared<Source>();
  source->descriptor = ::open(file.str().c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (source->descriptor < 0)
    return llvm::errorCodeToError(llvm::errnoAsErrorCode());
  return Bytes(source, 0, status.st_size);
}

Bytes Bytes::slice(uint64_t offset, uint64_t size) const {
  offset = std::min(offset, size_);
  return {source_, start_ + offset, std::min(size, size_ - offset)};
}

llvm::Error Bytes::copy(uint64_t offset, std::span<char> into) const {
  if (!holds(offset, into.size()))
    return failure("it is cut short");
  offset += start_;
  if (source_->descriptor < 0) {
    source_->contents.copy(into.data(), into.size(), offset);
    return llvm::Error::success();
  }
  while (!into.empty()) {
    const ssize_t count = ::pread(source_->descriptor, into.data(), into.size(), static_cast<off_t>(offset));
    if (count == 0)
      return failure("it shrank while it was being read");
    if (count < 0 && errno != EINTR)
      return llvm::errorCodeToError(llvm::errnoAsErrorCode());
    if (count > 0) {
      into = into.subspan(count);
      offset += count;
    }
  }
  return llvm::Error::success();
}

llvm::Expected<std::string> Bytes::read() const {
  if (size_ > kLargestRead)
    return tooLarge();
  std::string contents(size_, '\0');
  if (llvm::Error error = copy(0, contents))
    return error;
  return contents;
}

} // namespace culift
