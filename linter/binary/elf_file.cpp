// LLVM's ELF reader wants the whole file in memory, and the files here run to gigabytes. So it is given a zeroed
// image of the file's size, into which each table is copied just before the reader is asked for it. The system
// backs only the pages that are written.
#include "binary/elf_file.h"

#include "model/error.h"

#include <cstdlib>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>

namespace culift {
namespace {

namespace elf = llvm::ELF;

class SparseImage {
public:
  explicit SparseImage(const Bytes &bytes)
      : bytes_(bytes), memory_(static_cast<char *>(std::calloc(bytes.size(), 1)), &std::free) {}

  const Bytes &bytes() const { return bytes_; }
  llvm::StringRef view() const { return {memory_.get(), bytes_.size()}; }

  llvm::Error load(uint64_t offset, uint64_t size) {
    if (!bytes_.holds(offset, size))
      return failure("it is cut short");
    loaded_ += size;
    if (!memory_ || loaded_ > Bytes::kLargestRead)
      return failure("its tables are larger than the limit of {} MiB", Bytes::kLargestRead >> 20);
    return bytes_.copy(offset, {memory_.get() + offset, size});
  }

  /// Names can overlap in a string table, so a small file could otherwise ask for any amount of memory.
  llvm::Expected<std::string> copyName(llvm::Expected<llvm::StringRef> name) {
    if (!name)
      return name.takeError();
    copied_ += name->size();
    if (copied_ > std::min(bytes_.size() * 16, Bytes::kLargestRead))
      return failure("its names are far longer than the file");
    return name->str();
  }

private:
  Bytes bytes_;
  std::unique_ptr<char, decltype(&std::free)> memory_;
  uint64_t loaded_ = 0;
  uint64_t copied_ = 0;
};

llvm::Expected<llvm::StringRef> stringAt(llvm::StringRef table, uint64_t offset) {
  if (offset >= table.size())
    return failure("a name lies outside its string table");
  return table.substr(offset).split('\0').first;
}

template <typename Layout>
class TableReader {
  using Parser = llvm::object::ELFFile<Layout>;
  using SectionHeader = typename Layout::Shdr;

public:
  TableReader(SparseImage &image, Parser parser, ElfFile &file)
      : image_(image), parser_(std::move(parser)), file_(file) {}

  llvm::Error read(ElfParts parts) {
    file_.type = parser_.getHeader().e_type;
    file_.machine = parser_.getHeader().e_machine;
    const bool isLinkedHostFile = file_.type != elf::ET_REL && file_.machine != elf::EM_CUDA;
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
  llvm::Error load(const SectionHeader &section) { return image_.load(section.sh_offset, section.sh_size); }

  llvm::Expected<llvm::StringRef> loadStrings(uint32_t index) {
    if (index >= sections_.size())
      return failure("a string table is missing");
    if (llvm::Error error = load(sections_[index]))
      return error;
    return parser_.getStringTable(sections_[index]);
  }

  llvm::Error readSections() {
    const auto &header = parser_.getHeader();
    if (header.e_shoff == 0)
      return llvm::Error::success();
    // With 65,280 sections or more, the first section header holds their count.
    if (llvm::Error error = image_.load(header.e_shoff, sizeof(SectionHeader)))
      return error;
    if (llvm::Error error = parser_.sections().moveInto(sections_))
      return error;
    if (llvm::Error error = image_.load(header.e_shoff, sections_.size() * sizeof(SectionHeader)))
      return error;
    if (sections_.empty())
      return llvm::Error::success();
    llvm::Expected<llvm::StringRef> names =
        loadStrings(header.e_shstrndx == elf::SHN_XINDEX ? sections_[0].sh_link : uint32_t{header.e_shstrndx});
    if (!names)
      return names.takeError();
    for (const SectionHeader &section : sections_) {
      llvm::Expected<std::string> name = image_.copyName(stringAt(*names, section.sh_name));
      if (!name)
        return name.takeError();
      if (section.sh_type != elf::SHT_NOBITS)
        file_.sections.push_back({std::move(*name), image_.bytes().slice(section.sh_offset, section.sh_size),
                                  !image_.bytes().holds(section.sh_offset, section.sh_size)});
    }
    return llvm::Error::success();
  }

  llvm::Error readSymbols(uint32_t tableType) {
    const auto *table = llvm::find_if(sections_, [&](const auto &each) { return each.sh_type == tableType; });
    if (table == sections_.end())
      return llvm::Error::success();
    if (llvm::Error error = load(*table))
      return error;
    llvm::Expected<llvm::StringRef> names = loadStrings(table->sh_link);
    if (!names)
      return names.takeError();
    auto symbols = parser_.symbols(table);
    if (!symbols)
      return symbols.takeError();
    for (const auto &symbol : *symbols) {
      llvm::Expected<std::string> name = image_.copyName(stringAt(*names, symbol.st_name));
      if (!name)
        return name.takeError();
      if (!name->empty() && symbol.getType() != elf::STT_SECTION)
        file_.symbols.push_back(
            {std::move(*name), symbol.isDefined(), symbol.getBinding(), symbol.getType(), symbol.st_other});
    }
    return llvm::Error::success();
  }

  llvm::Error readSegments() {
    const auto &header = parser_.getHeader();
    if (llvm::Error error = image_.load(header.e_phoff, uint64_t{header.e_phnum} * header.e_phentsize))
      return error;
    auto segments = parser_.program_headers();
    if (!segments)
      return segments.takeError();
    const auto find = [&](uint32_t type) {
      return llvm::find_if(*segments, [&](const auto &each) { return each.p_type == type; });
    };
    file_.hasInterpreter = find(elf::PT_INTERP) != segments->end();
    const auto *dynamic = find(elf::PT_DYNAMIC);
    if (dynamic == segments->end())
      return llvm::Error::success();
    if (llvm::Error error = image_.load(dynamic->p_offset, dynamic->p_filesz))
      return error;
    using Entry = typename Layout::Dyn;
    const llvm::ArrayRef all(reinterpret_cast<const Entry *>(image_.view().data() + dynamic->p_offset),
                             dynamic->p_filesz / sizeof(Entry));
    return readDynamicTable(all.take_until([](const Entry &entry) { return entry.getTag() == elf::DT_NULL; }));
  }

  llvm::Expected<llvm::StringRef> loadDynamicStrings(llvm::ArrayRef<typename Layout::Dyn> entries) {
    uint64_t address = 0;
    uint64_t size = 0;
    for (const auto &entry : entries) {
      if (entry.getTag() == elf::DT_STRTAB)
        address = entry.getPtr();
      else if (entry.getTag() == elf::DT_STRSZ)
        size = entry.getVal();
    }
    if (size == 0)
      return "";
    llvm::Expected<const uint8_t *> start = parser_.toMappedAddr(address);
    if (!start)
      return start.takeError();
    const uint64_t offset = *start - parser_.base();
    if (llvm::Error error = image_.load(offset, size))
      return error;
    return image_.view().substr(offset, size);
  }

  llvm::Error readDynamicTable(llvm::ArrayRef<typename Layout::Dyn> entries) {
    llvm::Expected<llvm::StringRef> strings = loadDynamicStrings(entries);
    if (!strings)
      return strings.takeError();
    for (const auto &entry : entries) {
      const int64_t tag = entry.getTag();
      if (tag != elf::DT_NEEDED && tag != elf::DT_SONAME && tag != elf::DT_RPATH && tag != elf::DT_RUNPATH)
        continue;
      llvm::Expected<std::string> text = image_.copyName(stringAt(*strings, entry.getVal()));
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

  SparseImage &image_;
  Parser parser_;
  ElfFile &file_;
  llvm::ArrayRef<SectionHeader> sections_;
};

template <typename Layout>
llvm::Error readTables(SparseImage &image, ElfFile &file, ElfParts parts) {
  if (llvm::Error error = image.load(0, sizeof(typename Layout::Ehdr)))
    return error;
  auto parser = llvm::object::ELFFile<Layout>::create(image.view());
  if (!parser)
    return parser.takeError();
  return TableReader<Layout>(image, std::move(*parser), file).read(parts);
}

} // namespace

const ElfFile::Section *ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections, name, &Section::name);
  return found == sections.end() ? nullptr : &*found;
}

llvm::Error readElf(const Bytes &bytes, ElfFile &file, ElfParts parts) {
  using namespace llvm::object;
  SparseImage image(bytes);
  if (llvm::Error error = image.load(0, elf::EI_NIDENT))
    return error;
  if (!image.view().starts_with(elf::ElfMagic))
    return failure("an ELF header is missing");
  const auto [width, order] = getElfArchType(image.view());
  const bool isLittle = order == elf::ELFDATA2LSB;
  if (width == elf::ELFCLASS64)
    return isLittle ? readTables<ELF64LE>(image, file, parts) : readTables<ELF64BE>(image, file, parts);
  if (width == elf::ELFCLASS32)
    return isLittle ? readTables<ELF32LE>(image, file, parts) : readTables<ELF32BE>(image, file, parts);
  return failure("its ELF class is unknown");
}

} // namespace culift
