#pragma once

#include "model/version.h"

#include <string>
#include <string_view>
#include <vector>

namespace culift {

/// One reason why a build or a CUDA program failed, with all the lines of the log that it explains.
struct LogCause {
  std::string_view id;
  std::string title;
  std::string explanation;
  std::string remedy;
  std::vector<std::string> names;      ///< The symbols, files or architectures that the lines name, demangled.
  std::vector<std::string> details;    ///< What is known of single names.
  std::vector<std::string_view> rules; ///< Those whose findings show the place in a project.
  std::string firstLine;
  size_t firstLineNumber = 0;
  size_t lineCount = 0;
};

/// Knows the messages of nvcc, ptxas, nvlink, the host's linkers and loader, and the CUDA runtime. In the log's order.
std::vector<LogCause> causesIn(std::string_view log, Version target);

} // namespace culift
