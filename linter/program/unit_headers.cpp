#include "program/unit_headers.h"

#include "knowledge/toolkit_headers.h"
#include "model/build_facts.h"
#include "model/file_kinds.h"
#include "text/file_index.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

namespace culift {

bool UnitHeaders::define(std::string_view macro) const {
  return std::ranges::any_of(
      toolkit, [&](std::string_view header) { return llvm::is_contained(describeHeader(header).macros, macro); });
}

UnitHeaders headersOf(const Project &project, const Unit &unit) {
  UnitHeaders headers;
  const bool isSource =
      llvm::is_contained({SourceKind::CudaSource, SourceKind::CSource, SourceKind::CxxSource}, sourceKindOf(unit.file));
  headers.hasUnknown = unit.steps.empty() && !isSource;
  for (const size_t step : unit.steps)
    for (const Path forced : project.build.steps[step].forcedIncludes)
      headers.hasUnknown |= !project.files.isFile(forced);
  if (unit.isCuda)
    headers.toolkit.emplace_back("cuda_runtime.h");
  for (const Include &include : unit.includes) {
    if (!include.resolved.empty())
      continue;
    const HeaderOrigin origin = describeHeader(include.name).origin;
    if (origin == HeaderOrigin::Toolkit)
      headers.toolkit.emplace_back(include.name);
    else if (origin != HeaderOrigin::System)
      headers.hasUnknown = true;
  }
  return headers;
}

std::vector<Path> filesOf(const Unit &unit) {
  std::vector<Path> files = {unit.file};
  for (const Include &include : unit.includes)
    if (!include.resolved.empty() && !llvm::is_contained(files, include.resolved))
      files.push_back(include.resolved);
  return files;
}

bool spells(const Project &project, const Unit &unit, std::string_view word) {
  return std::ranges::any_of(filesOf(unit), [&](Path file) { return indexOf(project.files, file).mentions(word); });
}

} // namespace culift
