#pragma once

#include "model/files.h"

#include <map>
#include <set>
#include <vector>

namespace culift {

struct BuildFacts;
struct SourceFacts;

/// The code that an edit to some build files could switch on: that of their units which stands under a test of a
/// macro, or is included there. The edit may have deleted a -D, so it is not asked which macros they define now.
class SwitchedCode {
public:
  SwitchedCode() = default;
  SwitchedCode(const Files &files, const BuildFacts &build, const SourceFacts &sources,
               const std::set<Path> &buildFiles);

  bool holds(Span place) const;

private:
  std::map<Path, std::vector<Span>> blocks_;
  std::set<Path> wholeFiles_;
};

} // namespace culift
