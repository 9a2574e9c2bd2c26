#pragma once

#include "cli/request.h"
#include "model/source_facts.h"
#include "validate/validation.h"

namespace culift {

/// The flags that `validate` and `fix --validate` share, as typed.
struct ValidationFlags {
  std::string nvcc, build, run, launcher, baselineNvcc, baselineTree, tolerance, ignoreOutput, timeout, scratch;
  bool requireGpu = false;
  bool keep = false;

  std::vector<Flag> flags();
  bool operator==(const ValidationFlags &) const = default;
};

/// Checks the flags and finds the toolkits.
llvm::Expected<ValidationOptions> makeValidationOptions(const ValidationFlags &flags, const Request &request,
                                                        const SourceFacts &sources);

} // namespace culift
