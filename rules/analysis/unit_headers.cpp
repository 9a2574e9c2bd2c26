#include "rules/analysis/unit_headers.h"

#include "knowledge/toolkit_headers.h"
#include "model/build_facts.h"
#include "project/file_kinds.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>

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

bool mayDefine(const Project &project, const Unit &unit, std::string_view macro) {
  const auto names = [&](std::string_view define) { return define.substr(0, define.find('=')) == macro; };
  if (std::ranges::any_of(project.settings.defines, names))
    return true;
  for (const size_t step : unit.steps)
    for (const TracedText &define : project.build.steps[step].defines)
      if (names(define.str()))
        return true;
  const llvm::Regex directive("#[ \t]*define[ \t]+" + std::string(macro) + "[^A-Za-z0-9_]");
  return std::ranges::any_of(filesOf(unit), [&](Path file) {
    const llvm::StringRef text = project.files.text(file);
    return text.contains(macro) && directive.match(text);
  });
}

} // namespace culift
