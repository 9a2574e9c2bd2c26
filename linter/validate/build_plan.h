#pragma once

#include "model/build_facts.h"
#include "model/files.h"

#include <set>

namespace culift {

/// How validation builds a project.
struct BuildPlan {
  struct Job {
    std::string command;
    Path folder; ///< In the original project.
  };

  std::vector<Job> jobs;
  /// The switch that is turned on because the default build compiles no CUDA code.
  Condition condition;
  /// The commands that the jobs are expected to run.
  std::vector<const Step *> steps;
  /// Files that the build has a rule and the inputs for.
  std::set<Path> remade;
};

/// Plans the build of what lies in `folder`: by `command` if there is one, else by CMake or Make.
llvm::Expected<BuildPlan> planBuild(const BuildFacts &build, const Files &files, Path folder, std::string_view command,
                                    unsigned jobs);

} // namespace culift
