#pragma once

#include "model/path.h"

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include <llvm/Support/Error.h>

namespace culift {

class WriteFence;

struct Invocation {
  /// The program and its arguments. A program without a slash is looked up in the child's PATH.
  std::vector<std::string> words;
  Path directory; ///< Empty: the working directory.
  /// Laid over culift's own environment.
  std::map<std::string, std::string> environment;
  std::chrono::milliseconds timeLimit = std::chrono::seconds(20);
  const WriteFence *fence = nullptr;
};

struct ProcessResult {
  int status = 0; ///< As a shell gives it: 128 plus the number of a fatal signal.
  bool timedOut = false;
  std::string standardOutput;
  bool isStandardOutputCut = false;
  std::string output; ///< Standard output and error together, in the order they arrived.

  bool succeeded() const { return status == 0 && !timedOut; }
};

/// Runs a program with no input, and ends it and all its children at the time limit. Of output beyond 16 MiB the
/// middle is dropped. It is an error if the program cannot be started, or if culift is interrupted meanwhile, so that
/// the caller can clean up. Several threads may run programs at once.
llvm::Expected<ProcessResult> runProcess(const Invocation &invocation);

/// The folders of a PATH-like variable, in order.
std::vector<Path> foldersIn(std::string_view list);
/// The value of an environment variable; empty if it is not set.
std::string environmentValue(const char *name);
/// As a shell finds it in PATH. Empty if there is none.
Path findProgram(std::string_view name);

} // namespace culift
