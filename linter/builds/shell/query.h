#pragma once

#include "builds/reading.h"
#include "builds/words.h"

#include <optional>

namespace culift {

/// What a command would print and return on a Linux machine with the target toolkit in /usr/local/cuda.
struct ShellAnswer {
  TracedText output;         ///< Holds TracedText::kUnknown where it cannot be worked out.
  std::optional<int> status; ///< Missing if unknown.
};

/// Answers a pipeline of programs with their arguments, as in CMake's execute_process. Nothing is run.
ShellAnswer answerPipeline(const BuildContext &context, Path directory, const std::vector<Words> &pipeline);
/// Answers shell text, as in Python's os.popen.
ShellAnswer answerScript(const BuildContext &context, Path directory, const TracedText &script);

} // namespace culift
