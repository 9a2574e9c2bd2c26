#pragma once

#include "binary/bytes.h"

#include <string>
#include <string_view>
#include <vector>

namespace culift {

/// The tables of an ELF file, host or device, of any class and byte order.
struct ElfFile {
  struct Section {
    std::string name;
    Bytes contents;
    bool isCutShort = false;
  };
  struct Symbol {
    std::string name;
    bool isDefined = false;
    uint8_t binding = 0;
    uint8_t type = 0;
    uint8_t other = 0;
  };

  uint16_t type = 0;
  bool hasInterpreter = false;
  std::vector<Section> sections;
  /// For a linked host file the dynamic symbols, which are all that another link sees.
  std::vector<Symbol> symbols;
  std::string soname;
  std::vector<std::string> neededLibraries;
  std::vector<std::string> runPaths;

  const Section *section(std::string_view name) const;
};

enum class ElfParts { Sections, All };

/// Fills `file` for as long as the tables are sound, so that damage hides only what lies behind it.
llvm::Error readElf(const Bytes &bytes, ElfFile &file, ElfParts parts = ElfParts::All);

} // namespace culift
