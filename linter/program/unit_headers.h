#pragma once

#include "model/source_facts.h"
#include "program/project.h"

#include <string_view>
#include <vector>

namespace culift {

/// What a unit includes from outside the project.
struct UnitHeaders {
  std::vector<std::string_view> toolkit; ///< With cuda_runtime.h, if nvcc includes it unasked.
  /// A missing or third-party header, which may include anything; or the unknown includer of a lone header.
  bool hasUnknown = false;

  /// Whether one of the toolkit's headers defines the macro.
  bool define(std::string_view macro) const;
};

UnitHeaders headersOf(const Project &project, const Unit &unit);

/// The unit's own file, and the files of the project that it includes.
std::vector<Path> filesOf(const Unit &unit);

/// Whether one of those files spells the word, in whichever branch.
bool spells(const Project &project, const Unit &unit, std::string_view word);

} // namespace culift
