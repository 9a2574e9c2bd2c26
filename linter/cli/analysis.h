#pragma once

#include "cli/request.h"
#include "cli/timings.h"
#include "model/files.h"
#include "report/report.h"

#include <memory>

namespace culift {

struct BuildFacts;
struct SourceFacts;
struct RecordedBuild;

struct Analysis {
  std::shared_ptr<const BuildFacts> build;
  std::shared_ptr<const RecordedBuild> recorded; ///< Null if only a slice of the build was needed.
  std::shared_ptr<const SourceFacts> sources;
  std::string whyFailed;         ///< Set if something that was asked for could not be done, such as --compile.
  std::vector<Finding> findings; ///< Those that the request asks for, sorted by place.
  Unlisted unlisted;
  bool foundNothingToRead = false;
  Timings timings;
};

/// Reads the project through `files`, so pending fixes count, and applies the rules. The request's paths, excludes
/// and baseline and the project's suppression comments have all been applied to the result.
/// An `earlier` build of the same request is used again if all that it rests on is unchanged.
Analysis analyze(const Request &request, const Files &files, std::shared_ptr<const RecordedBuild> earlier = nullptr);

} // namespace culift
