#pragma once

#include "model/finding.h"
#include "model/traced_text.h"

#include <optional>
#include <string>
#include <vector>

namespace culift::cmake {

struct Argument {
  enum class Kind { Unquoted, Quoted, Bracket };
  Kind kind = Kind::Unquoted;
  TracedText text; ///< Without its quotes, and not yet expanded.
  Span span;       ///< With them.
};

/// One `name(arguments)`.
struct Invocation {
  std::string name; ///< In lower case.
  Span span;
  std::vector<Argument> arguments;
  /// For a command that opens a block or a branch: the index of the one that ends it.
  size_t blockEnd = 0;
};

struct ListFile {
  std::vector<Invocation> invocations;
  /// The first syntax error. What stands before it is kept, with its open blocks closed.
  std::optional<Gap> error;
};

ListFile parseListFile(std::string_view text, Path file);

} // namespace culift::cmake
