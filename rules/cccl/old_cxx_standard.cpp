#include "builds/edit/command_edits.h"
#include "knowledge/build_changes.h"
#include "program/step_units.h"
#include "rules/rule.h"
#include "text/matches.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::rules {
namespace {

bool isOlderThan17(const Step &step) {
  const bool isWaived = llvm::any_of(step.defines, [](const TracedText &define) {
    return matches("^(CCCL|THRUST|CUB|LIBCUDACXX)_IGNORE_DEPRECATED_CPP_DIALECT", define.str());
  });
  return step.standard && !isWaived && matches(R"(\+\+(98|03|0x|11|1y|14)$)", step.standard->str());
}

/// A submodule that is not checked out, whose headers would win over the toolkit's.
bool awaitsOwnCopy(const Project &project, const Step &step) {
  return llvm::any_of(step.includeFolders, [&](const SearchFolder &each) {
    return each.folder.isWithin(project.settings.root) && project.files.list(each.folder).empty() &&
           matches("^(cccl|thrust|cub)[-0-9.]*$", llvm::StringRef(each.folder.name()).lower());
  });
}

/// The first header of the toolkit's own copy of Thrust, CUB or libcu++.
const Include *findCcclInclude(const Unit &unit) {
  const auto found = llvm::find_if(unit.includes, [&](const Include &include) {
    const std::optional<CcclLibrary> library = include.resolved.empty() ? ccclLibraryOf(include.name) : std::nullopt;
    return library && (library->hasMoved || unit.isCuda);
  });
  if (found == unit.includes.end())
    return nullptr;
  return unit.defines("CCCL_IGNORE_DEPRECATED_CPP_DIALECT") ? nullptr : &*found;
}

TracedText yearOf(const Step &step) { return step.standard->substr(step.standard->size() - 2); }

/// An extension's bindings are compiled with flags of their own.
void raiseHostStandard(const Project &project, const Step &cudaStep, Finding &finding) {
  for (const Step &step : project.build.steps) {
    if (step.driver == Driver::Nvcc || step.command.buildFile != cudaStep.command.buildFile || !isOlderThan17(step))
      continue;
    const std::optional<Edit> edit = replaceValue(project.files, step, yearOf(step), "17");
    if (!edit || llvm::is_contained(finding.fix->edits, *edit))
      continue;
    finding.fix->edits.push_back(*edit);
    finding.related.push_back({edit->span, "the host sources need it too"});
  }
}

Finding report(const Project &project, const Step &step, const TracedText &year, const Include &include) {
  const Version since = releaseThatBrought("cccl-needs-cxx17");
  Finding finding{.span = placeOf(step, year),
                  .subject = "c++" + year.str(),
                  .message = fmt::format("{} needs c++17 since CUDA {}, but the build asks for {}; raise the standard",
                                         ccclLibraryOf(include.name)->name, since.str(), step.standard->str()),
                  .since = since};
  if (const std::optional<Edit> edit = replaceValue(project.files, step, year, "17"))
    finding.fix =
        Fix{"compile as C++17", {*edit}, {"the code uses nothing that C++17 removed, such as register or throw lists"}};
  else
    finding.manual = "the standard is not written where it can be edited\nset it to C++17 for these sources";
  if (finding.fix && ccclLibraryOf(include.name)->bindsHost)
    raiseHostStandard(project, step, finding);
  return finding;
}

std::vector<Finding> check(const Project &project) {
  if (project.settings.to < releaseThatBrought("cccl-needs-cxx17"))
    return {};
  std::map<std::pair<Span, Condition>, Finding> findings;
  for (const Unit &unit : project.sources.units) {
    const Include *include = unit.isC ? nullptr : findCcclInclude(unit);
    for (const size_t index : include ? unit.steps : std::vector<size_t>()) {
      const Step &step = project.build.steps[index];
      if (!isOlderThan17(step) || awaitsOwnCopy(project, step))
        continue;
      const TracedText year = yearOf(step);
      const Condition &condition = unit.condition.isDefault() ? step.command.condition : unit.condition;
      const auto entry = findings.try_emplace({placeOf(step, year), condition},
                                              report(project, step, year, *include).under(condition));
      const RelatedPlace place{include->span, fmt::format("<{}> is included here", include->name)};
      if (std::vector<RelatedPlace> &related = entry.first->second.related; !llvm::is_contained(related, place))
        related.push_back(place);
    }
  }
  const auto all = llvm::make_second_range(findings);
  return {all.begin(), all.end()};
}

} // namespace

Rule oldCxxStandard() { return {check}; }

} // namespace culift::rules
