#pragma once

#include "cli/request.h"
#include "model/files.h"

#include <memory>

namespace culift {

struct BuildFacts;

struct Analysis {
  std::shared_ptr<const BuildFacts> build;
  std::vector<Finding> findings; ///< Those that the request asks for, sorted by place.
};

/// Reads the project through `files`, so pending fixes count, and applies the rules.
Analysis analyze(const Request &request, const Files &files);

} // namespace culift
