#include "text/disk_cache.h"

#include <link.h>
#include <unistd.h>

#include <fmt/format.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

namespace culift {
namespace {

constexpr uint64_t kLargestCache = uint64_t{512} << 20;
constexpr size_t kDigestLength = 32;
/// LLVM's pruner touches only files with this prefix.
constexpr std::string_view kEntryPrefix = "/llvmcache-";

/// The program's ELF notes, among which the linker puts a hash of the whole binary.
std::string buildId() {
  std::string notes;
  dl_iterate_phdr(
      [](dl_phdr_info *program, size_t, void *out) {
        for (const auto &segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
          // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
          const auto *start = reinterpret_cast<const char *>(program->dlpi_addr + segment.p_vaddr);
          if (segment.p_type == PT_NOTE)
            static_cast<std::string *>(out)->append(start, segment.p_memsz);
        }
        return 1;
      },
      &notes);
  return notes;
}

} // namespace

std::string digestOf(std::string_view bytes) {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(bytes));
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

DiskCache::DiskCache(Path top, std::string_view kind) {
  if (!top.empty() && !llvm::sys::fs::create_directories((top / kind).str()))
    folder_ = (top / kind).str();
}

std::string DiskCache::keyOf(std::string_view inputs) const {
  static const std::string build = buildId();
  return folder_.empty() ? "" : digestOf(build + digestOf(inputs));
}

std::optional<std::string> DiskCache::load(const std::string &key) const {
  if (key.empty())
    return std::nullopt;
  const auto buffer = llvm::MemoryBuffer::getFile(fmt::format("{}{}{}", folder_, kEntryPrefix, key), /*IsText=*/false,
                                                  /*RequiresNullTerminator=*/true, /*IsVolatile=*/true);
  if (!buffer)
    return std::nullopt;
  const llvm::StringRef bytes = (*buffer)->getBuffer().substr(kDigestLength);
  if ((*buffer)->getBuffer().take_front(kDigestLength) != digestOf(bytes))
    return std::nullopt;
  return bytes.str();
}

void DiskCache::store(const std::string &key, std::string_view bytes) const {
  if (key.empty())
    return;
  // Renamed into place, so that another run sees all of an entry or none. LLVM's TempFile is not used, because it keeps
  // a list that makes each file cost more than the last; the pruner takes what a killed run leaves.
  const std::string entry = fmt::format("{}{}{}", folder_, kEntryPrefix, key);
  const std::string temporary = fmt::format("{}.{}", entry, getpid());
  std::error_code error;
  llvm::raw_fd_ostream out(temporary, error);
  if (error)
    return;
  out << digestOf(bytes) << bytes;
  out.close();
  if (out.has_error() || llvm::sys::fs::rename(temporary, entry))
    std::ignore = llvm::sys::fs::remove(temporary);
  out.clear_error();
}

void DiskCache::prune() const {
  llvm::CachePruningPolicy policy;
  policy.Expiration = std::chrono::days(30);
  policy.MaxSizeBytes = kLargestCache;
  policy.MaxSizePercentageOfAvailableSpace = 0;
  if (!folder_.empty())
    llvm::pruneCache(folder_, policy);
}

} // namespace culift
