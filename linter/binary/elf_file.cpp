// llvm::object::ELFFile wants the whole file in memory, and the files here run to gigabytes. So only LLVM's layouts
// are used, and each table is copied out when it is needed.
#include "binary/elf_file.h"

#include "model/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELFTypes.h>

namespace culift {
namespace {

namespace elf = llvm::ELF;

template <typename Layout>
class TableReader {
  using Section = typename Layout::Shdr;
  using Segment = typename Layout::Phdr;
  using DynamicEntry = typename Layout::Dyn;

public:
  TableReader(const Bytes &bytes, ElfFile &file) : bytes_(bytes), file_(file) {}

  llvm::Error read(ElfParts parts) {
    if (llvm::Error error = bytes_.copy(0, {reinterpret_cast<char *>(&header_), sizeof header_}))
      return error;
    file_.type = header_.e_type;
    const bool isLinkedHostFile = file_.type != elf::ET_REL && header_.e_machine != elf::EM_CUDA;
    // The dynamic table comes first: it lies near the start, and is all that a file without sections has.
    if (isLinkedHostFile && parts == ElfParts::All)
      if (llvm::Error error = readSegments())
        return error;
    if (llvm::Error error = readSections())
      return error;
    return parts == ElfParts::All ? readSymbols(isLinkedHostFile ? elf::SHT_DYNSYM : elf::SHT_SYMTAB)
                                  : llvm::Error::success();
  }

private:
  template <typename Entry>
  llvm::Error load(uint64_t offset, uint64_t count, std::vector<Entry> &table) {
    if (count > bytes_.size() / sizeof(Entry) || !bytes_.holds(offset, count * sizeof(Entry)))
      return failure("it is cut short");
    loaded_ += count * sizeof(Entry);
    if (loaded_ > Bytes::kLargestRead)
      return Bytes::tooLarge();
    table.resize(count);
    return bytes_.copy(offset, {reinterpret_cast<char *>(table.data()), count * sizeof(Entry)});
  }

  llvm::Error loadStrings(uint32_t index) {
    if (index >= sections_.size() || sections_[index].sh_type != elf::SHT_STRTAB)
      return failure("a string table is missing");
    return load(sections_[index].sh_offset, sections_[index].sh_size, strings_);
  }

  llvm::Expected<std::string> stringAt(uint64_t offset) {
    if (offset >= strings_.size())
      return failure("a name lies outside its string table");
    const llvm::StringRef name = llvm::StringRef(strings_.data(), strings_.size()).substr(offset).split('\0').first;
    // Names can overlap in their table, so a small file could otherwise ask for any amount of memory.
    copied_ += name.size();
    if (copied_ > bytes_.size() * 16)
      return failure("its names are far longer than the file");
    if (copied_ > Bytes::kLargestRead)
      return Bytes::tooLarge();
    return name.str();
  }

  llvm::Error readSections() {
    if (header_.e_shoff == 0)
      return llvm::Error::success();
    if (header_.e_shentsize != sizeof(Section))
      return failure("its section headers have the wrong size");
    // With 65,280 sections or more, the first section header holds their count and the index of their names.
    if (llvm::Error error = load(header_.e_shoff, 1, sections_))
      return error;
    const Section first = sections_.front();
    const uint64_t count = header_.e_shnum != 0 ? uint64_t{header_.e_shnum} : uint64_t{first.sh_size};
    if (llvm::Error error = load(header_.e_shoff, count, sections_); error || count == 0)
      return error;
    if (llvm::Error error =
            loadStrings(header_.e_shstrndx == elf::SHN_XINDEX ? uint32_t{first.sh_link} : uint32_t{header_.e_shstrndx}))
      return error;
    for (const Section &section : sections_) {
      llvm::Expected<std::string> name = stringAt(section.sh_name);
      if (!name)
        return name.takeError();
      if (section.sh_type != elf::SHT_NOBITS)
        file_.sections.push_back({std::move(*name), bytes_.slice(section.sh_offset, section.sh_size),
                                  !bytes_.holds(section.sh_offset, section.sh_size)});
    }
    return llvm::Error::success();
  }

  llvm::Error readSymbols(uint32_t tableType) {
    const auto table = llvm::find_if(sections_, [&](const Section &each) { return each.sh_type == tableType; });
    if (table == sections_.end())
      return llvm::Error::success();
    std::vector<typename Layout::Sym> symbols;
    if (llvm::Error error = load(table->sh_offset, table->sh_size / sizeof(typename Layout::Sym), symbols))
      return error;
    if (llvm::Error error = loadStrings(table->sh_link))
      return error;
    for (const auto &symbol : symbols) {
      llvm::Expected<std::string> name = stringAt(symbol.st_name);
      if (!name)
        return name.takeError();
      if (!name->empty() && symbol.getType() != elf::STT_SECTION)
        file_.symbols.push_back(
            {std::move(*name), symbol.isDefined(), symbol.getBinding(), symbol.getType(), symbol.st_other});
    }
    return llvm::Error::success();
  }

  llvm::Error readSegments() {
    if (llvm::Error error = load(header_.e_phoff, header_.e_phnum, segments_))
      return error;
    const auto find = [&](uint32_t type) {
      return llvm::find_if(segments_, [&](const Segment &each) { return each.p_type == type; });
    };
    file_.hasInterpreter = find(elf::PT_INTERP) != segments_.end();
    const auto dynamic = find(elf::PT_DYNAMIC);
    if (dynamic == segments_.end())
      return llvm::Error::success();
    std::vector<DynamicEntry> entries;
    if (llvm::Error error = load(dynamic->p_offset, dynamic->p_filesz / sizeof(DynamicEntry), entries))
      return error;
    return readDynamicTable(
        llvm::ArrayRef(entries).take_until([](const DynamicEntry &entry) { return entry.getTag() == elf::DT_NULL; }));
  }

  /// The dynamic table gives their address in memory, which a segment maps to the file.
  llvm::Error loadDynamicStrings(llvm::ArrayRef<DynamicEntry> entries) {
    uint64_t address = 0;
    uint64_t size = 0;
    for (const DynamicEntry &entry : entries) {
      if (entry.getTag() == elf::DT_STRTAB)
        address = entry.getPtr();
      else if (entry.getTag() == elf::DT_STRSZ)
        size = entry.getVal();
    }
    if (size == 0)
      return llvm::Error::success();
    for (const Segment &segment : segments_)
      if (segment.p_type == elf::PT_LOAD && address >= segment.p_vaddr && address - segment.p_vaddr < segment.p_filesz)
        return load(segment.p_offset + (address - segment.p_vaddr), size, strings_);
    return failure("a string table is missing");
  }

  llvm::Error readDynamicTable(llvm::ArrayRef<DynamicEntry> entries) {
    if (llvm::Error error = loadDynamicStrings(entries))
      return error;
    for (const DynamicEntry &entry : entries) {
      const int64_t tag = entry.getTag();
      if (tag != elf::DT_NEEDED && tag != elf::DT_SONAME && tag != elf::DT_RPATH && tag != elf::DT_RUNPATH)
        continue;
      llvm::Expected<std::string> text = stringAt(entry.getVal());
      if (!text)
        return text.takeError();
      if (tag == elf::DT_NEEDED)
        file_.neededLibraries.push_back(*text);
      else if (tag == elf::DT_SONAME)
        file_.soname = *text;
      else
        for (const llvm::StringRef folder : llvm::split(*text, ':'))
          file_.runPaths.push_back(folder.str());
    }
    return llvm::Error::success();
  }

  const Bytes &bytes_;
  ElfFile &file_;
  typename Layout::Ehdr header_{};
  std::vector<Section> sections_;
  std::vector<Segment> segments_;
  std::vector<char> strings_; ///< The string table that was loaded last.
  uint64_t loaded_ = 0;
  uint64_t copied_ = 0;
};

} // namespace

const ElfFile::Section *ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections, name, &Section::name);
  return found == sections.end() ? nullptr : &*found;
}

llvm::Error readElf(const Bytes &bytes, ElfFile &file, ElfParts parts) {
  using namespace llvm::object;
  std::string start(elf::EI_NIDENT, '\0');
  if (llvm::Error error = bytes.copy(0, start))
    return error;
  if (!start.starts_with(elf::ElfMagic))
    return failure("an ELF header is missing");
  const bool isLittle = start[elf::EI_DATA] == elf::ELFDATA2LSB;
  if (start[elf::EI_CLASS] == elf::ELFCLASS64)
    return isLittle ? TableReader<ELF64LE>(bytes, file).read(parts) : TableReader<ELF64BE>(bytes, file).read(parts);
  if (start[elf::EI_CLASS] == elf::ELFCLASS32)
    return isLittle ? TableReader<ELF32LE>(bytes, file).read(parts) : TableReader<ELF32BE>(bytes, file).read(parts);
  return failure("its ELF class is unknown");
}

} // namespace culift
