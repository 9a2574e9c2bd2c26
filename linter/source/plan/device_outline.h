#pragma once

#include "source/plan/macro_families.h"

namespace culift {

/// What the tokens of a file say of its device code, in all branches at once. It only decides what is parsed, and
/// where it cannot tell it errs towards parsing.
struct DeviceOutline {
  struct Entity {
    llvm::StringRef name; ///< Empty if a macro hides it.
    std::string key;      ///< With its class and the types of its parameters.
    uint32_t offset = 0;
    bool isExported = false;
    bool mayClash = false; ///< It may be a plain function of the global namespace, as the toolkit's are.
  };
  std::vector<Entity> declarations, definitions;
  bool hasNotableBody = false; ///< Device code launches a kernel, or calls one of DeviceWords::calls.
};

/// Each set includes the project's macros for its words.
struct DeviceWords {
  WordSet qualifiers{"__device__", "__global__", "__constant__", "__managed__"};
  WordSet inlines{"inline", "__inline__", "__forceinline__", "constexpr"};
  WordSet calls{"<<<"};
};

DeviceOutline outlineDeviceCode(const Files &files, Path file, const DeviceWords &words);

} // namespace culift
