#include "cli/scope.h"

#include "builds/systems.h"
#include "model/build_facts.h"
#include "model/file_kinds.h"
#include "model/source_facts.h"

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

std::vector<Path> filesOf(const Finding &finding) {
  std::vector<Path> files{finding.span.file};
  for (const RelatedPlace &place : finding.related)
    files.push_back(place.span.file);
  if (finding.fix)
    for (const Edit &edit : finding.fix->edits)
      files.push_back(edit.span.file);
  return files;
}

} // namespace

Scope::Scope(const Request &request, const BuildFacts &build) : request_(request) {
  // A change to the config can change any finding.
  for (const Path path : request.paths)
    given_.insert(path.name() == kConfigName ? path.parent() : path);
  isWholeProject_ = isGiven(request.settings.root);
  if (isWholeProject_)
    return;
  for (const auto &[top, files] : build.filesRead)
    for (const Path given : llvm::make_filter_range(files, [&](Path file) { return given_.contains(file); })) {
      // A folder's own build file has a say only below it. One that is included may have it anywhere.
      const bool isLocal = given != top && isTopBuildFile(given);
      llvm::copy_if(files, std::inserter(influenced_, influenced_.end()),
                    [&](Path file) { return !isLocal || file.isWithin(given.parent()); });
    }
}

void Scope::widen(const Files &files, const BuildFacts &build, const SourceFacts &sources) {
  switched_ = SwitchedCode(files, build, sources, influenced_);
  const auto isInGivenFolder = [&](Path file) {
    return !isWholeProject_ && isGiven(file.parent()) && !isLeftOut(file);
  };
  for (const Unit &unit : sources.units)
    if (isInGivenFolder(unit.file))
      for (const Include &include : unit.includes)
        included_.insert(include.resolved);
  for (const auto &[top, read] : build.filesRead)
    if (isInGivenFolder(top))
      included_.insert(read.begin(), read.end());
  included_.erase(Path());
}

bool Scope::isGiven(Path file) const {
  for (; !file.empty(); file = file.parent())
    if (given_.contains(file))
      return true;
  return false;
}

bool Scope::isLeftOut(Path file) const { return request_.excluded.covers(file); }

bool Scope::holds(Path file) const { return (isWholeProject_ || isGiven(file)) && !isLeftOut(file); }

bool Scope::reports(const Finding &finding) const {
  const Path file = finding.span.file;
  const auto exempts = [&](const IgnoredByPath &entry) {
    return llvm::is_contained(entry.rules, finding.rule) && entry.files.covers(file);
  };
  if (isLeftOut(file) || llvm::any_of(request_.ignoredByPath, exempts))
    return false;
  // What is missing from a build file has no place in it, yet breaks a link that other files describe.
  const bool spansPlaces = !finding.related.empty();
  // A note is about code that is not switched on.
  const bool isSwitchedOn = finding.severity != Severity::Note && switched_.holds(finding.span);
  return isWholeProject_ || isSwitchedOn || included_.contains(file) ||
         llvm::any_of(filesOf(finding),
                      [&](Path touched) { return holds(touched) || (spansPlaces && influenced_.contains(touched)); });
}

} // namespace culift
