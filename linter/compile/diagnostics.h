#pragma once

#include "model/path.h"

#include <vector>

namespace culift {

/// One error of nvcc's front end, of the host compiler or of ptxas.
struct Diagnostic {
  /// The project's own line: where the error stands, or else the nearest that leads there. Empty if none is named.
  Path file;
  size_t line = 0;
  std::string message;
  std::string text; ///< With the lines that belong to it.
  Path header;      ///< Where the compiler placed it, if that is outside the project.
  size_t headerLine = 0;
  std::string missingHeader;
};

std::vector<Diagnostic> errorsIn(std::string_view output, Path root);

} // namespace culift
