#pragma once

#include "model/source_facts.h"
#include "program/project.h"

namespace culift {

/// One run of nvcc on one unit. nvcc hands its arguments to a shell, so nothing is in here that a shell would act on.
struct CompileJob {
  const Unit *unit = nullptr;
  Condition condition;
  std::vector<std::string> options;
  std::vector<Path> includeFolders, systemFolders, forcedIncludes;
  std::string macros;         ///< Those that are no plain words, as the text of a header.
  bool hasKnownFlags = false; ///< Otherwise an error may come from a flag that culift could not see.
  std::string whyNotCompiled;
};

/// A job for each source that involves CUDA, under the likeliest configuration that builds it.
std::vector<CompileJob> planCompiles(const Project &project);

} // namespace culift
