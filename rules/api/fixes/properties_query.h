#pragma once

#include "model/files.h"
#include "model/source_facts.h"

namespace culift {

/// The cudaGetDeviceProperties call that filled in a struct, and the place beside it where more can be asked.
struct PropertiesQuery {
  std::string ordinal; ///< Code that gives the device's number there.
  Span statement;
  bool holdsField = false;       ///< The field is read in that same statement, so the place is before it.
  size_t earlierQueries = 0;     ///< In the function.
  bool ordinalMayChange = false; ///< Before the field is read.
  bool mayBeJumpedOver = false;
};

/// Nothing unless one call in the field's own function surely filled in its struct.
std::optional<PropertiesQuery> queryBehind(const Files &files, const Unit &unit, const Reference &field);

} // namespace culift
