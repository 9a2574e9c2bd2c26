#pragma once

#include "source/plan/file_summary.h"

#include <map>
#include <set>

namespace culift {

/// Works out which files read differently when a macro is set or not.
class SwitchReach {
public:
  SwitchReach(const Files &files, FileSummaries &summaries) : files_(files), summaries_(summaries) {}

  /// Those of `closure` that mention one of `macros`, or a macro that depends on one of them.
  std::vector<Path> affected(const std::vector<Path> &closure, std::set<std::string_view> macros);

private:
  /// For each macro, the macros and the #include lines of a file that use it, or stand under a condition on it.
  using Dependents = std::map<std::string_view, std::set<std::string_view>>;
  const Dependents &dependentsIn(Path file);

  const Files &files_;
  FileSummaries &summaries_;
  std::unordered_map<Path, Dependents> dependents_;
};

} // namespace culift
