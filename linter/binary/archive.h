#pragma once

#include "binary/bytes.h"

#include <optional>
#include <string>

#include <llvm/ADT/STLFunctionalExtras.h>

namespace culift {

struct ArchiveMember {
  std::string name;
  /// Missing in a thin archive, where the name is a path from the archive's folder.
  std::optional<Bytes> contents;
};

/// Visits the members of a GNU, BSD or thin archive in order, until the end or the first damaged header.
llvm::Error forEachMember(const Bytes &archive, llvm::function_ref<void(const ArchiveMember &)> visit);

} // namespace culift
