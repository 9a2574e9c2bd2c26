// NVIDIA does not document this format. The layouts below were worked out from what nvcc writes.
#include "binary/fatbin.h"

#include "model/error.h"

#include <llvm/Support/Endian.h>
#include <lz4.h>
#include <zstd.h>

namespace culift {
namespace {

using llvm::support::ulittle16_t;
using llvm::support::ulittle32_t;
using llvm::support::ulittle64_t;

struct ContainerHeader {
  ulittle32_t magic;
  ulittle16_t version;
  ulittle16_t headerSize;
  ulittle64_t entriesSize;
};

struct EntryHeader {
  ulittle16_t kind;
  ulittle16_t version;
  ulittle32_t headerSize;
  ulittle64_t paddedSize;
  ulittle32_t packedSize;
  ulittle32_t optionsOffset;
  ulittle16_t codeMinor;
  ulittle16_t codeMajor;
  ulittle32_t architecture;
  ulittle32_t nameOffset;
  ulittle32_t nameLength;
  ulittle64_t flags;
  ulittle64_t key;
  ulittle64_t unpackedSize;
};
static_assert(sizeof(ContainerHeader) == 16 && sizeof(EntryHeader) == 64);

constexpr uint32_t kMagic = 0xBA55ED50;
constexpr uint32_t kHighestArchitecture = 9999;
constexpr uint64_t kLz4Flag = 0x2000;
constexpr uint64_t kZstdFlag = 0x8000;
constexpr uint64_t kOpaqueFlag = 0x10000;
constexpr uint64_t kSuffixAFlag = 0x100000;
constexpr uint64_t kSuffixFFlag = 0x200000;

template <typename Header>
llvm::Error readHeader(const Bytes &bytes, uint64_t offset, Header &header) {
  return bytes.copy(offset, {reinterpret_cast<char *>(&header), sizeof header});
}

std::optional<DeviceImage::Kind> imageKind(uint16_t number) {
  switch (number) {
  case 1:
    return DeviceImage::Kind::Ptx;
  case 2:
    return DeviceImage::Kind::Machine;
  case 8:
    return DeviceImage::Kind::Lto;
  default:
    return std::nullopt;
  }
}

FatbinEntry makeEntry(const EntryHeader &header, DeviceImage::Kind kind, const Bytes &payload) {
  using enum FatbinEntry::Packing;
  const auto has = [&](uint64_t flag) { return (header.flags & flag) != 0; };
  DeviceImage image{kind, static_cast<int>(header.architecture)};
  if (has(kSuffixAFlag) || has(kSuffixFFlag))
    image.suffix = has(kSuffixAFlag) ? "a" : "f";
  if (kind != DeviceImage::Kind::Machine)
    image.codeVersion = {header.codeMajor, header.codeMinor};
  if (has(kOpaqueFlag))
    return {image, Opaque, payload, payload.size()};
  if (has(kLz4Flag) || has(kZstdFlag))
    return {image, has(kZstdFlag) ? Zstd : Lz4, payload.slice(0, header.packedSize), header.unpackedSize};
  return {image, None, payload, payload.size()};
}

llvm::Error readEntries(const Bytes &entries, Fatbin &fatbin, std::optional<uint16_t> &unknownKind) {
  for (uint64_t offset = 0; offset < entries.size();) {
    EntryHeader header{};
    if (llvm::Error error = readHeader(entries, offset, header))
      return error;
    if (header.headerSize < sizeof header || !entries.holds(offset + header.headerSize, header.paddedSize) ||
        header.architecture > kHighestArchitecture)
      return failure("a fatbin entry is not valid");
    offset += header.headerSize;
    if (const std::optional<DeviceImage::Kind> kind = imageKind(header.kind))
      fatbin.push_back(makeEntry(header, *kind, entries.slice(offset, header.paddedSize)));
    else
      unknownKind = header.kind;
    offset += header.paddedSize;
  }
  return llvm::Error::success();
}

/// The linker aligns each container, and fills the room between them with zeros.
llvm::Error skipPadding(const Bytes &bytes, uint64_t &offset) {
  constexpr uint64_t kStep = 256;
  for (; offset < bytes.size(); offset += kStep) {
    llvm::Expected<std::string> next = bytes.slice(offset, kStep).read();
    if (!next)
      return next.takeError();
    if (const size_t zeros = next->find_first_not_of('\0'); zeros != std::string::npos) {
      offset += zeros;
      break;
    }
  }
  return llvm::Error::success();
}

} // namespace

bool startsWithFatbin(std::string_view start) {
  return start.size() >= sizeof kMagic && llvm::support::endian::read32le(start.data()) == kMagic;
}

llvm::Error readFatbins(const Bytes &bytes, std::vector<Fatbin> &fatbins) {
  std::optional<uint16_t> unknownKind;
  for (uint64_t offset = 0;;) {
    if (llvm::Error error = skipPadding(bytes, offset))
      return error;
    if (offset >= bytes.size())
      break;
    ContainerHeader header{};
    if (llvm::Error error = readHeader(bytes, offset, header))
      return error;
    if (header.magic != kMagic || header.headerSize < sizeof header)
      return failure("a fatbin header is not valid");
    offset += header.headerSize;
    if (llvm::Error error = readEntries(bytes.slice(offset, header.entriesSize), fatbins.emplace_back(), unknownKind))
      return error;
    if (!bytes.holds(offset, header.entriesSize))
      return failure("it is cut short");
    offset += header.entriesSize;
  }
  if (unknownKind)
    return llvm::createStringError(std::errc::not_supported, "it has fatbin entries of the unknown kind %d",
                                   int{*unknownKind});
  return llvm::Error::success();
}

llvm::Expected<Bytes> unpack(const FatbinEntry &entry) {
  if (entry.packing == FatbinEntry::Packing::None || entry.packing == FatbinEntry::Packing::Opaque)
    return entry.payload;
  // Neither codec gets near this ratio on code, so a larger claim is refused before anything is allocated.
  constexpr uint64_t kBestRatio = 32768;
  if (entry.unpackedSize > Bytes::kLargestRead || entry.unpackedSize / kBestRatio > entry.payload.size())
    return failure("a fatbin entry claims to unpack to {} bytes", entry.unpackedSize);
  llvm::Expected<std::string> packed = entry.payload.read();
  if (!packed)
    return packed.takeError();
  std::string contents(entry.unpackedSize, '\0');
  // Both report an error as a number that is no valid size.
  const size_t size =
      entry.packing == FatbinEntry::Packing::Zstd
          ? ZSTD_decompress(contents.data(), contents.size(), packed->data(), packed->size())
          : static_cast<size_t>(LZ4_decompress_safe(packed->data(), contents.data(), static_cast<int>(packed->size()),
                                                    static_cast<int>(contents.size())));
  if (size > contents.size())
    return failure("a fatbin entry does not unpack");
  contents.resize(size);
  return Bytes(std::move(contents));
}

} // namespace culift
