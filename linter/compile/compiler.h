#pragma once

#include "compile/compile_job.h"
#include "machine/toolkits.h"
#include "model/files.h"

namespace culift {

struct CompileResult {
  bool succeeded = false;
  std::string output; ///< With the project's own paths.
  std::string whyNotCompiled;
};

using CompileProgress = std::function<void(size_t done, size_t total)>;

/// Compiles the text that `files` shows, in parallel, and writes only to a temporary folder and to the cache.
llvm::Expected<std::vector<CompileResult>> compileAll(std::span<const CompileJob> jobs, const Toolkit &toolkit,
                                                      const Project &project, const Files &files,
                                                      const CompileProgress &progress);

} // namespace culift
