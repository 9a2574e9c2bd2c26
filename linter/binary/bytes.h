#pragma once

#include "model/path.h"

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include <llvm/Support/Error.h>

namespace culift {

/// A range of a file or of memory, read on demand with every bound checked. Files are never mapped: a running build
/// may cut one short, and a walk over a large library would keep every page it touches.
class Bytes {
public:
  /// The most that is read or unpacked at once. The largest fatbin entry in NVIDIA's libraries is 75 MB.
  static constexpr uint64_t kLargestRead = uint64_t{256} << 20;

  /// The error for a file that needs more. It does not count as damage.
  static llvm::Error tooLarge();

  /// Opens regular files only, so that a FIFO cannot block the run.
  static llvm::Expected<Bytes> open(Path file);
  explicit Bytes(std::string contents);

  uint64_t size() const { return size_; }
  bool holds(uint64_t offset, uint64_t size) const { return offset <= size_ && size <= size_ - offset; }
  /// As much of that range as there is.
  Bytes slice(uint64_t offset, uint64_t size = UINT64_MAX) const;

  llvm::Error copy(uint64_t offset, std::span<char> into) const;
  llvm::Expected<std::string> read() const;

private:
  struct Source;
  Bytes(std::shared_ptr<const Source> source, uint64_t start, uint64_t size);

  std::shared_ptr<const Source> source_;
  uint64_t start_ = 0;
  uint64_t size_ = 0;
};

} // namespace culift
