#pragma once

#include "model/files.h"

#include <string>
#include <vector>

namespace culift {

/// The preprocessor branches around a place, outermost first. Each is the directives that lead into it, one a line,
/// so that two blocks with the same condition compare equal.
using Branches = std::vector<std::string>;

/// Where a source file can take a new include or function, found from its tokens alone.
struct FileOutline {
  /// The start of a line at file scope that lies between two declarations or directives.
  struct Slot {
    uint32_t offset = 0;
    Branches branches;
    std::string afterInclude; ///< The header that the line above includes, if it does.
    int declarationsBefore = 0;
  };

  std::vector<Slot> slots; ///< In order, and never empty.
  std::string indentation; ///< One level of it.
};

const FileOutline &outlineOf(const Files &files, Path file);

Branches branchesAt(const Files &files, Span place);
bool isInDirective(const Files &files, Span place);

/// Whether code under `inner` is only ever compiled along with code under `outer`.
bool implies(const Branches &inner, const Branches &outer);

} // namespace culift
