#include "binary/binary_file.h"

#include "binary/archive.h"
#include "binary/cubin.h"
#include "binary/device_code.h"
#include "binary/elf_file.h"
#include "binary/fatbin.h"
#include "binary/linker_script.h"
#include "binary/lto_ir.h"
#include "binary/ptx.h"
#include "knowledge/binary_interface.h"
#include "model/error.h"

#include <algorithm>
#include <set>

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/BinaryFormat/Magic.h>

namespace culift {
namespace {

namespace elf = llvm::ELF;

constexpr uint64_t kSniffedBytes = 4096;

llvm::Error notInspected(std::string_view reason) {
  return llvm::createStringError(std::make_error_code(std::errc::not_supported), llvm::StringRef(reason));
}

/// Tells a file that is sound but beyond this reader from one that is broken.
std::string describe(llvm::Error error) {
  std::string description;
  llvm::handleAllErrors(std::move(error), [&](const llvm::ErrorInfoBase &cause) {
    const bool isForeign = cause.convertToErrorCode() == std::errc::not_supported;
    if (description.empty())
      description = fmt::format("{}: {}", isForeign ? "not inspected" : "damaged", cause.message());
  });
  return description;
}

std::string_view foreignFormat(llvm::StringRef start) {
  using llvm::file_magic;
  switch (llvm::identify_magic(start)) {
  case file_magic::bitcode:
    return "it is LLVM bitcode for link-time optimisation";
  case file_magic::coff_object:
  case file_magic::coff_cl_gl_object:
  case file_magic::coff_import_library:
  case file_magic::pecoff_executable:
    return "it is a Windows (COFF) file";
  case file_magic::macho_object:
  case file_magic::macho_executable:
  case file_magic::macho_dynamically_linked_shared_lib:
  case file_magic::macho_bundle:
  case file_magic::macho_universal_binary:
    return "it is a macOS (Mach-O) file";
  default:
    return "it is in no format that culift reads";
  }
}

BinaryKind kindOf(const ElfFile &file) {
  if (file.type == elf::ET_REL)
    return BinaryKind::Object;
  const bool isProgram = file.type == elf::ET_EXEC || (file.hasInterpreter && file.soname.empty());
  return isProgram ? BinaryKind::Executable : BinaryKind::SharedLibrary;
}

/// nvcc hands the host compiler tmpxft_<numbers>_sum.cudafe1.cpp for sum.cu.
std::string sourceNamedBy(llvm::StringRef fileSymbol) {
  if (!fileSymbol.contains(".cudafe1."))
    return fileSymbol.str();
  if (fileSymbol.starts_with("tmpxft_"))
    fileSymbol = fileSymbol.split('-').second.split('_').second;
  return fileSymbol.split(".cudafe1.").first.split(".compute_").first.str() + ".cu";
}

void addHostSymbols(ElfFile &file, ObjectFacts &object) {
  for (ElfFile::Symbol &symbol : file.symbols) {
    if (symbol.type == elf::STT_FILE && object.source.empty())
      object.source = sourceNamedBy(symbol.name);
    else if (symbol.isDefined && symbol.binding != elf::STB_LOCAL)
      object.defined.push_back(std::move(symbol.name));
    else if (!symbol.isDefined && symbol.binding == elf::STB_GLOBAL)
      object.undefined.push_back(std::move(symbol.name));
  }
  std::ranges::sort(object.defined);
  std::ranges::sort(object.undefined);
}

class Reader {
public:
  Reader(Path folder, Unpacking unpacking) : folder_(folder), deviceCode_(static_cast<uint64_t>(unpacking)) {}

  BinaryFile read(const Bytes &bytes) && {
    llvm::Expected<std::string> start = bytes.slice(0, kSniffedBytes).read();
    if (!start) {
      note(start.takeError());
    } else if (llvm::identify_magic(*start) == llvm::file_magic::archive) {
      file_.kind = BinaryKind::Archive;
      note(forEachMember(bytes, [this](const ArchiveMember &member) { readMember(member); }));
    } else {
      ObjectFacts object;
      note(readObject(bytes, object));
      file_.kind = object.kind;
      keep(std::move(object));
    }
    if (problems_ > 1)
      file_.problem += fmt::format(" (and {} more)", problems_ - 1);
    return std::move(file_);
  }

private:
  void note(llvm::Error error, std::string_view member = "") {
    if (!error)
      return;
    const std::string problem = describe(std::move(error));
    if (problems_++ == 0)
      file_.problem = member.empty() ? problem : fmt::format("member {} is {}", member, problem);
  }

  void keep(ObjectFacts object) {
    if (object.kind == BinaryKind::Other || object.kind == BinaryKind::LinkerScript)
      return;
    for (const Version release : object.releases())
      file_.releases.insert(release);
    for (const std::string &symbol : object.defined)
      if (isToolkitSymbol(symbol))
        file_.definedToolkitSymbols.insert(symbol);
    file_.objects.push_back(std::move(object));
  }

  void readMember(const ArchiveMember &member) {
    llvm::Expected<Bytes> contents = member.contents   ? *member.contents
                                     : folder_.empty() ? llvm::Expected<Bytes>(failure("no folder to look in"))
                                                       : Bytes::open(folder_ / member.name);
    if (!contents) {
      note(notInspected(llvm::toString(contents.takeError())), member.name);
      return;
    }
    ObjectFacts object{member.name};
    note(readObject(*contents, object), member.name);
    keep(std::move(object));
  }

  llvm::Error readObject(const Bytes &bytes, ObjectFacts &object) {
    llvm::Expected<std::string> start = bytes.slice(0, kSniffedBytes).read();
    if (!start)
      return start.takeError();
    if (start->empty())
      return notInspected("it is empty");
    if (startsWithCubin(*start)) {
      object.kind = BinaryKind::Cubin;
      llvm::Expected<DeviceCode> code = readCubin(bytes);
      if (code)
        sortSymbols(object.code.emplace_back(std::move(*code)));
      return code.takeError();
    }
    if (start->starts_with(elf::ElfMagic))
      return readHostFile(bytes, object);
    if (startsWithFatbin(*start)) {
      object.kind = BinaryKind::Fatbin;
      return deviceCode_.read(bytes, /*relocatable=*/false, object.code);
    }
    if (std::optional<DeviceCode> code = readLtoHeader(*start)) {
      object.kind = BinaryKind::LtoIr;
      object.code.push_back(std::move(*code));
      return llvm::Error::success();
    }
    // PTX that a program saved may end with a zero byte.
    if (llvm::StringRef(*start).drop_back().contains('\0'))
      return notInspected(foreignFormat(*start));
    return readText(bytes, object);
  }

  llvm::Error readText(const Bytes &bytes, ObjectFacts &object) {
    // Enough to get past a licence in a comment.
    std::string start;
    if (llvm::Error error = bytes.slice(0, 16 * kSniffedBytes).read().moveInto(start))
      return error;
    if (start.starts_with("version https://git-lfs."))
      return notInspected("it is a Git LFS pointer that was not fetched; run 'git lfs pull'");
    if (!readPtx(start)) {
      if (object.member.empty())
        file_.scriptInputs = linkerScriptInputs(start);
      if (!file_.scriptInputs.empty())
        object.kind = BinaryKind::LinkerScript;
      return llvm::Error::success();
    }
    object.kind = BinaryKind::Ptx;
    llvm::Expected<std::string> text = bytes.read();
    if (!text)
      return text.takeError();
    if (std::optional<DeviceCode> code = readPtx(*text))
      sortSymbols(object.code.emplace_back(std::move(*code)));
    return llvm::Error::success();
  }

  llvm::Error readHostFile(const Bytes &bytes, ObjectFacts &object) {
    ElfFile file;
    llvm::Error problem = readElf(bytes, file);
    if (file.type == elf::ET_NONE && problem)
      return problem;
    object.kind = kindOf(file);
    object.soname = file.soname;
    object.neededLibraries = file.neededLibraries;
    object.runPaths = file.runPaths;
    addHostSymbols(file, object);
    for (const ElfFile::Section &section : file.sections) {
      const bool relocatable = section.name == "__nv_relfatbin";
      if (!relocatable && section.name != ".nv_fatbin")
        continue;
      if (section.isCutShort)
        problem = llvm::joinErrors(std::move(problem), failure("it is cut short"));
      problem = llvm::joinErrors(std::move(problem), deviceCode_.read(section.contents, relocatable, object.code));
    }
    if (problem)
      return problem;
    if (file.sections.empty())
      return notInspected("it has no section table, so only the libraries that it needs are known");
    if (std::ranges::binary_search(object.defined, "__gnu_lto_slim"))
      return notInspected("it holds only GCC's link-time optimisation data (-flto)");
    return llvm::Error::success();
  }

  Path folder_;
  DeviceCodeReader deviceCode_;
  BinaryFile file_;
  size_t problems_ = 0;
};

} // namespace

BinaryFile readBinary(const Bytes &bytes, Path folder, Unpacking unpacking) {
  return Reader(folder, unpacking).read(bytes);
}

BinaryFile readBinaryFile(Path file, Unpacking unpacking) {
  llvm::Expected<Bytes> bytes = Bytes::open(file);
  if (!bytes)
    return {.problem = describe(notInspected(llvm::toString(bytes.takeError())))};
  return readBinary(*bytes, file.parent(), unpacking);
}

llvm::Expected<std::vector<std::string>> undefinedHostSymbols(Path file) {
  const BinaryFile binary = readBinaryFile(file);
  if (binary.objects.empty() && !binary.problem.empty())
    return failure("{}: {}", file.shown(), binary.problem);
  std::set<std::string> symbols;
  for (const ObjectFacts &object : binary.objects)
    symbols.insert(object.undefined.begin(), object.undefined.end());
  for (const ObjectFacts &object : binary.objects)
    for (const std::string &symbol : object.defined)
      symbols.erase(symbol);
  return std::vector(symbols.begin(), symbols.end());
}

} // namespace culift
