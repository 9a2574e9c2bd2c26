#pragma once

#include "model/version.h"
#include "rules/pins/script_lines.h"

namespace culift::rules {

/// Decides the tests of one Python or Cython file that compare CUDA's release with a constant. Anything else is
/// unknown.
class ReleaseTests {
public:
  ReleaseTests(const Files &files, Path file);

  /// For a line that starts with `if` or `elif`, in either case.
  std::optional<bool> holds(const ScriptLine &test, Version release) const;
  /// Whether the branches around the line are taken. With `onlyCompileTime`, only those of Cython's IF count.
  std::optional<bool> isReached(const ScriptLine &line, Version release, bool onlyCompileTime = false) const;

private:
  const Files &files_;
  mutable std::map<std::pair<const ScriptLine *, Version>, std::optional<bool>> answers_;
  std::set<std::string_view> variables_; ///< Those that are given the release, whatever they are called.
};

bool opensTest(const ScriptLine &line);
/// Whether it is an `elif` or an `else`.
bool continuesTest(const ScriptLine &line);

} // namespace culift::rules
