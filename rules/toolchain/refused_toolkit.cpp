#include "builds/edit/list_edits.h"
#include "knowledge/releases.h"
#include "model/cmake_facts.h"
#include "model/source_facts.h"
#include "rules/rule.h"
#include "text/file_index.h"

#include "builds/switches.h"
#include <fmt/format.h>

namespace culift::rules {
namespace {

constexpr std::string_view kOnlyAuthorsKnow =
    "only the project's authors know what this check guards against\nsettle that, then change it";

std::optional<Edits> dropUpperBound(const Files &files, Span bound) {
  const std::optional<BuildText> text = BuildText::at(files, bound);
  if (!text || bound.length == 0)
    return std::nullopt;
  return text->of(bound) == "EXACT" ? removeItem(*text, bound) : Edits{{bound, ""}};
}

Finding report(const Project &project, const CMakeFacts::Refusal &refusal) {
  const std::string target = "CUDA " + project.settings.to.str();
  Finding finding{.span = refusal.span,
                  .subject = target,
                  .message = fmt::format("CMake stops here, because the project does not accept {}; widen the range "
                                         "of releases that it takes",
                                         target)};
  if (!refusal.missingFile.empty()) {
    finding.subject = refusal.missingFile;
    finding.message = fmt::format("CMake stops here, because {} does not have {} where it is looked for; take it from "
                                  "a target of find_package(CUDAToolkit)",
                                  target, refusal.missingFile);
  } else if (const std::optional<Edits> edits = dropUpperBound(project.files, refusal.upperBound))
    finding.fix = Fix{"accept newer toolkits", *edits, {"nothing else needs the old one"}};
  else
    finding.manual = kOnlyAuthorsKnow;
  return finding.under(refusal.condition);
}

Finding ownCheck(const Project &project, Span span, std::string_view check, const std::string &cause,
                 const Condition &condition) {
  Finding finding{.span = span,
                  .subject = "CUDA " + project.settings.to.str(),
                  .message =
                      fmt::format("the project's own {} stops the build with {}; make it accept that", check, cause),
                  .manual = std::string(kOnlyAuthorsKnow)};
  return finding.under(condition);
}

/// A stop that the release being left does not reach can only be about the toolkit.
void checkMakefiles(const Project &project, std::vector<Finding> &findings) {
  // A stop is reached under many conditions, and the first of them is the simplest.
  std::set<Span> judged;
  for (const BuildRefusal &refusal : project.build.refusals) {
    if (!judged.insert(refusal.span).second)
      continue;
    if (const std::vector<BuildRefusal> &before =
            project.buildWith(releaseBeingLeft(project.settings), refusal.buildFile, refusal.condition).refusals;
        std::ranges::find(before, refusal.span, &BuildRefusal::span) == before.end())
      findings.push_back(
          ownCheck(project, refusal.span, "$(error)", "CUDA " + project.settings.to.str(), refusal.condition));
  }
}

Span errorDirectiveUnder(const Files &files, Span opening) {
  if (!opening)
    return {};
  const FileIndex &index = indexOf(files, opening.file);
  const int branch = index.branchAt(opening.end());
  for (const FileIndex::Directive &directive :
       branch < 0 ? std::span<const FileIndex::Directive>() : index.directivesIn(index.branches[branch].body))
    if (directive.keyword == "error" && directive.branch == branch)
      return directive.span;
  return {};
}

void checkDirectives(const Project &project, const Unit &unit, std::vector<Finding> &findings) {
  // Code that nothing builds may be meant for another release.
  if (unit.steps.empty() && !project.build.steps.empty())
    return;
  for (const Span directive : unit.versionRefusals)
    findings.push_back(ownCheck(project, directive, "#error", "CUDA " + project.settings.to.str(), unit.condition));
  for (const ArchitectureChoice &now : unit.architectureChoices) {
    const auto passedBefore = [&](const ArchitectureChoice &old) {
      return old.group == now.group && old.architecture == unit.formerArchitecture && old.branch != now.branch;
    };
    if (const Span directive = errorDirectiveUnder(project.files, now.branch);
        directive && now.architecture > unit.formerArchitecture && llvm::any_of(unit.architectureChoices, passedBefore))
      findings.push_back(
          ownCheck(project, directive, "#error", fmt::format("sm_{}", now.architecture), unit.condition));
  }
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  checkMakefiles(project, findings);
  for (const Unit &unit : project.sources.units)
    checkDirectives(project, unit, findings);
  for (const auto &facts : project.build.cmake)
    for (const CMakeFacts::Refusal &refusal : facts->refusals) {
      // An option that is refused is the project's own choice, unless CUDA itself lies behind it.
      const auto runsByDefault = [&](const Step &step) {
        return step.driver == Driver::Nvcc && step.command.buildFile == facts->topFile &&
               step.command.condition.isDefault();
      };
      const bool isOptional = !refusal.condition.isDefault() && (llvm::any_of(project.build.steps, runsByDefault) ||
                                                                 !mentionsGpu(describe(refusal.condition)));
      if (!isOptional)
        findings.push_back(report(project, refusal));
    }
  return findings;
}

} // namespace

Rule refusedToolkit() { return {check}; }

} // namespace culift::rules
