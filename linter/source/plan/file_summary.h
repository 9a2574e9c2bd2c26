#pragma once

#include "model/files.h"

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace culift {

/// What a glance at a file's text tells, whichever branches are taken.
struct FileSummary {
  struct IncludeName {
    std::string name;
    bool isAngled = false;
    bool isProbe = false; ///< In __has_include.
  };

  std::string problem; ///< Why it cannot be parsed, if so.
  uint64_t contentHash = 0;
  std::vector<IncludeName> includes;
  std::vector<std::string> testedMacros; ///< After #ifdef, #ifndef or defined.
  bool hasComputedInclude = false;
  bool hasCudaSyntax = false;
  bool mayInvolveCuda = false;
  std::vector<uint64_t> wordHashes; ///< Sorted.

  bool mentions(std::string_view word) const;
};

class FileSummaries {
public:
  explicit FileSummaries(const Files &files) : files_(files) {}

  const FileSummary &of(Path file);

private:
  const Files &files_;
  std::unordered_map<Path, FileSummary> summaries_;
};

} // namespace culift
