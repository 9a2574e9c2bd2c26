#include "binary/cubin.h"

#include "binary/elf_file.h"
#include "binary/release_text.h"
#include "model/error.h"

#include <array>

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/Endian.h>

namespace culift {
namespace {

namespace elf = llvm::ELF;
namespace endian = llvm::support::endian;

constexpr uint8_t kKernelMark = 0x10;
constexpr uint32_t kOldAbiSuffixA = 0x800;

/// ABI 7, up to CUDA 12.9 and sm_90, keeps the release in the header's version field.
void readOldHeader(const char *header, uint32_t flags, DeviceCode &code) {
  const uint32_t version = endian::read32le(header + offsetof(elf::Elf64_Ehdr, e_version));
  if (version >= 10 && version < 1000)
    code.release = Version{static_cast<int>(version / 10), static_cast<int>(version % 10)};
  code.images.push_back(
      {DeviceImage::Kind::Machine, static_cast<int>(flags & 0xff), (flags & kOldAbiSuffixA) != 0 ? "a" : ""});
}

/// ABI 8 has a note with the version and the command line of ptxas or nvlink.
llvm::Error readToolNote(const ElfFile &file, uint32_t flags, DeviceCode &code) {
  DeviceImage &image =
      code.images.emplace_back(DeviceImage{DeviceImage::Kind::Machine, static_cast<int>(flags >> 8 & 0xff)});
  const ElfFile::Section *section = file.section(".note.nv.tkinfo");
  if (!section)
    return llvm::Error::success();
  llvm::Expected<std::string> note = section->contents.read();
  if (!note)
    return note.takeError();
  code.release = findReleaseMark(*note);
  for (const char *suffix : {"a", "f"})
    if (note->find(fmt::format("sm_{}{}", image.architecture, suffix)) != std::string::npos)
      image.suffix = suffix;
  return llvm::Error::success();
}

void sortOutSymbols(const ElfFile &file, DeviceCode &code) {
  for (const ElfFile::Symbol &symbol : file.symbols) {
    if (symbol.name.starts_with('.') || symbol.name.starts_with('$') || symbol.name.starts_with("__nv_reserved"))
      continue;
    if (!symbol.isDefined) {
      if (symbol.binding == elf::STB_GLOBAL)
        code.undefined.push_back(symbol.name);
    } else if (symbol.type == elf::STT_FUNC && (symbol.other & kKernelMark) != 0) {
      code.kernels.push_back(symbol.name);
    } else if (symbol.binding == elf::STB_GLOBAL) {
      code.defined.push_back(symbol.name);
    }
  }
  code.symbolsRead = true;
}

} // namespace

bool startsWithCubin(std::string_view start) {
  constexpr size_t kMachine = offsetof(elf::Elf64_Ehdr, e_machine);
  return start.starts_with(elf::ElfMagic) && start.size() >= kMachine + 2 &&
         endian::read16le(start.data() + kMachine) == elf::EM_CUDA;
}

llvm::Expected<DeviceCode> readCubin(const Bytes &bytes) {
  std::array<char, sizeof(elf::Elf64_Ehdr)> header{};
  if (llvm::Error error = bytes.copy(0, header))
    return error;
  if (!startsWithCubin({header.data(), header.size()}))
    return failure("its machine code has no cubin header");
  const int abi = static_cast<uint8_t>(header[elf::EI_ABIVERSION]);
  if (abi != 7 && abi != 8)
    return llvm::createStringError(std::errc::not_supported, "its machine code has the unknown cubin ABI %d", abi);
  ElfFile file;
  if (llvm::Error error = readElf(bytes, file))
    return error;

  DeviceCode code;
  code.relocatable = file.type == elf::ET_REL;
  const bool isWide = header[elf::EI_CLASS] == elf::ELFCLASS64;
  const uint32_t flags = endian::read32le(
      header.data() + (isWide ? offsetof(elf::Elf64_Ehdr, e_flags) : offsetof(elf::Elf32_Ehdr, e_flags)));
  if (abi == 7)
    readOldHeader(header.data(), flags, code);
  else if (llvm::Error error = readToolNote(file, flags, code))
    return error;
  sortOutSymbols(file, code);
  return code;
}

} // namespace culift
