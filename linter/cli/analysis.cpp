#include "cli/analysis.h"

#include "binary/read_binaries.h"
#include "binary/toolkit.h"
#include "builds/read_build.h"
#include "builds/systems.h"
#include "cli/choices.h"
#include "cli/progress_bar.h"
#include "cli/scope.h"
#include "model/file_kinds.h"
#include "project/inventory.h"
#include "project/suppressions.h"
#include "rules/rule.h"
#include "source/read_sources.h"

#include "builds/caller_environment.h"
#include "cli/compiling.h"
#include "fix/project_writer.h"
#include "knowledge/api.h"
#include "knowledge/signatures.h"
#include "project/build_cache.h"
#include "project/ownership.h"
#include "project/release_in_use.h"
#include "project/unknown_ground.h"
#include "report/positions.h"
#include "source/plan/slice.h"
#include "text/file_index.h"
#include <fmt/format.h>

namespace culift {
namespace {

constexpr std::string_view kUnusedSuppression = "unused-suppression";
constexpr std::string_view kIncompleteRead = "incomplete-read";
constexpr std::string_view kOtherRules = "apply the quicker rules";

/// Adds the sources that the build compiles and the survey did not list: those outside the project or behind a link.
/// A CUDA unit that is excluded gets no findings, but the others are still linked against it.
Inventory withCompiledSources(const Request &request, const Files &files, Inventory inventory,
                              const BuildFacts &build) {
  std::set<Path> sources(inventory.files.begin(), inventory.files.end());
  for (const Step &step : build.steps)
    for (const Input &input : step.inputs) {
      if (input.kind != Input::Kind::Source || input.file.empty() || sources.contains(input.file))
        continue;
      if ((!request.excluded.covers(input.file) || input.language == Language::Cuda) && files.isFile(input.file))
        sources.insert(input.file);
    }
  inventory.files.assign(sources.begin(), sources.end());
  return inventory;
}

/// A source that is read under several names, or as a generated copy, is reported once, where it really is.
void mergeCopiesOfSources(const Project &project, std::vector<Finding> &findings) {
  // Only the original can be fixed.
  std::ranges::stable_partition(findings,
                                [&](const Finding &each) { return !project.files.isGenerated(each.span.file); });
  std::set<Path> merged;
  for (Finding &finding : findings) {
    Path &file = finding.span.file;
    const Path read = file;
    if (const Path real = isSourceFile(file) ? resolvedPath(file) : file; real.isWithin(project.settings.root))
      file = real;
    moveToTemplate(project.files, project.build, finding);
    if (file != read && isSourceFile(file))
      merged.insert(file);
  }
  std::map<std::tuple<Span, std::string, std::string>, size_t> places;
  std::vector<Finding> kept;
  for (Finding &finding : findings) {
    const auto [place, isNew] = places.try_emplace({finding.span, finding.rule, finding.subject}, kept.size());
    if (isNew || !merged.contains(finding.span.file))
      kept.push_back(std::move(finding));
    else if (finding.severity > kept[place->second].severity)
      kept[place->second] = std::move(finding);
  }
  findings = std::move(kept);
}

std::vector<Finding> applyRules(const Request &request, const Project &project, Timings &timings) {
  std::vector<Finding> findings;
  for (const Rule &rule : allRules())
    if (request.runs(rule.info.name)) {
      llvm::append_range(findings, runRule(rule, project));
      timings.lap(fmt::format("apply {}", rule.info.name), kOtherRules);
    }
  // Choosing other rules does not make a file that was never read pass them.
  if (!request.runs(kIncompleteRead) && !llvm::is_contained(request.ignore, kIncompleteRead))
    llvm::copy_if(runRule(*findRule(kIncompleteRead), project), std::back_inserter(findings),
                  std::mem_fn(&Finding::isUnread));
  for (const Rule &rule : allRules())
    if (rule.regroup && request.runs(rule.info.name))
      rule.regroup(project, findings);
  timings.lap(kOtherRules);
  return findings;
}

void countRead(const Project &project, const Inventory &inventory, Unlisted &counts) {
  counts.sources = llvm::count_if(inventory.files, isSourceFile);
  std::set<Path> buildFiles;
  for (const std::set<Path> &read : llvm::make_second_range(project.build.filesRead))
    buildFiles.insert(read.begin(), read.end());
  counts.buildFiles = buildFiles.size();
}

void markUnbuilt(const Project &project, std::vector<Finding> &findings) {
  std::unordered_set<Path> built;
  for (const Unit &unit : project.sources.units)
    if (!unit.steps.empty()) {
      built.insert(unit.file);
      for (const Include &include : unit.includes)
        built.insert(include.resolved);
    }
  // Where a build file was not fully read, it may compile anything.
  if (!built.empty() && project.build.gaps.empty() && !project.settings.isSlice())
    for (Finding &finding : findings)
      finding.isUnbuilt = isSourceFile(finding.span.file) && !built.contains(finding.span.file);
}

size_t countPartlyRead(const Project &project, const Scope &scope) {
  std::set<Path> partlyRead;
  for (const std::vector<Gap> *gaps : {&project.build.gaps, &project.sources.gaps, &project.binaries.gaps})
    for (const Gap &gap : *gaps)
      if (scope.holds(gap.span.file))
        partlyRead.insert(gap.span.file);
  return partlyRead.size();
}

/// Every finding is put to the comments, in scope or not, or a comment could seem unused.
void applySuppressions(Analysis &analysis, const Request &request, const Files &files, const Inventory &inventory,
                       const Scope &scope) {
  std::set<std::string_view> active;
  for (const std::string_view rule : ruleNames())
    if (request.runs(rule))
      active.insert(rule);
  Suppressions suppressions(files, ruleNames(), active);
  std::erase_if(analysis.findings, [&](const Finding &finding) {
    const bool isSuppressed = suppressions.suppresses(finding);
    analysis.unlisted.suppressed += isSuppressed && scope.reports(finding);
    return isSuppressed;
  });
  if (!request.runs(kUnusedSuppression))
    return;
  for (const Path file : inventory.files)
    if ((isSourceFile(file) || isBuildFile(file)) && scope.holds(file))
      for (Finding &finding : suppressions.unusedIn(file)) {
        finding.rule = kUnusedSuppression;
        analysis.findings.push_back(std::move(finding));
      }
}

/// A fix is all or nothing, so one that needs an excluded file is left to a person.
void withdrawExcludedFix(Finding &finding, const Patterns &excluded) {
  if (!finding.fix)
    return;
  const auto edit = llvm::find_if(finding.fix->edits, [&](const Edit &each) {
    return excluded.covers(each.span.file) || excluded.covers(resolvedPath(each.span.file));
  });
  if (edit == finding.fix->edits.end())
    return;
  finding.decline(fmt::format("the fix would change {}, which is excluded", edit->span.file.shown()),
                  describe(*finding.fix));
}

/// `listed` is the part of the survey's inventory that is checked. The analysis has its build already.
void judge(const Request &request, const Files &files, const Survey &survey, const Inventory &listed,
           Analysis &analysis) {
  Settings settings = request.settings;
  if (!analysis.recorded)
    settings.slice = request.paths;
  Timings &timings = analysis.timings;
  ProgressBar bar(llvm::errs(), terminalColumns());
  if (llvm::Error pending = checkNoWritePending(settings.root))
    analysis.unlisted.remarks.push_back("Note: " + llvm::toString(std::move(pending)) + ".");
  const BuildFacts &build = *analysis.build;
  assumeGeneratedFiles(files, build);
  analysis.unlisted.pins = build.pins;
  if (const std::optional<Pin> inUse = settings.from ? std::nullopt : releaseInUse(settings, build)) {
    settings.from = analysis.unlisted.inferredFrom = inUse->release;
    analysis.unlisted.remarks.push_back(
        fmt::format("Took CUDA {} for the release being left, from {}; --from names another.", inUse->release.str(),
                    Positions(files).place(inUse->span)));
  }
  timings.lap(fmt::format("read build files ({})", counted(build.steps.size(), "command")));
  const Inventory compiled = withCompiledSources(request, files, listed, build);
  const auto sharedSources = std::make_shared<SourceFacts>();
  analysis.sources = sharedSources;
  SourceFacts &sources = *sharedSources =
      readSources(settings, files, compiled, build, [&](size_t done, size_t total) { bar.update(done, total); });
  llvm::append_range(sources.gaps, survey.gaps);
  markUnknownGround(settings, files, survey.inventory, build, sources);
  timings.lap(fmt::format("read sources ({}, {} parsed)", counted(sources.units.size(), "unit"), sources.parsedJobs));
  const BinaryFacts binaries =
      settings.isSlice() ? BinaryFacts() : readBinaries(settings, files, survey.inventory, build);
  timings.lap("read binaries");

  std::map<std::tuple<Version, Path, std::optional<Condition>>, BuildFacts> otherBuilds;
  const auto buildWith = [&](Version toolkit, Path buildFile,
                             const std::optional<Condition> &only) -> const BuildFacts & {
    Settings other = settings;
    other.to = toolkit;
    const auto [entry, isNew] = otherBuilds.try_emplace({toolkit, buildFile, only});
    // Only findings about the build ask for this, and those a slice leaves to the whole project.
    if (isNew && !settings.isSlice())
      entry->second = readBuild(other, files, survey.inventory, {{buildFile}, only ? &*only : nullptr});
    return entry->second;
  };
  const Project project{settings, files, build, sources, binaries, buildWith, &listed};
  analysis.findings = applyRules(request, project, timings);
  doubtPinnedCccl(project, analysis.findings);
  doubtMacrosOfBuiltFiles(project, analysis.findings);
  Scope scope(request, build);
  addCompilerFindings(request, project, scope, analysis);
  mergeCopiesOfSources(project, analysis.findings);
  llvm::for_each(analysis.findings, hideEnvironment);
  scope.widen(files, build, sources);
  applySuppressions(analysis, request, files, survey.inventory, scope);
  std::erase_if(analysis.findings, [&](const Finding &finding) { return !scope.reports(finding); });
  std::ranges::stable_sort(analysis.findings, {}, &Finding::span);
  Baseline baseline = request.baseline;
  analysis.unlisted.baselined =
      std::erase_if(analysis.findings, [&](const Finding &finding) { return baseline.take(files, finding); });
  Ownership ownership(files, settings.root, survey.inventory, request.paths);
  for (Finding &finding : analysis.findings) {
    withdrawExcludedFix(finding, request.excluded);
    ownership.withdrawForeignFix(finding);
  }
  markUnbuilt(project, analysis.findings);
  countRead(project, compiled, analysis.unlisted);
  analysis.unlisted.config = request.config;
  analysis.unlisted.partlyRead = countPartlyRead(project, scope);
  analysis.foundNothingToRead = analysis.findings.empty() && llvm::none_of(survey.inventory.files, [](Path file) {
                                  return isSourceFile(file) || isBuildFile(file);
                                });
  timings.lap("filter findings");
}

/// Below this, reading all of a project is quick enough for a hook.
bool isLarge(const Inventory &inventory) {
  constexpr ptrdiff_t kManySources = 60;
  return llvm::count_if(inventory.files, isSourceFile) >= kManySources;
}

/// Whether its severity and its fix rest on nothing but the units that hold its file.
bool isLocal(const Finding &finding) {
  if (finding.severity == Severity::Note && !finding.fix)
    return true;
  const bool isInHeader = sourceKindOf(finding.span.file) >= SourceKind::CudaHeader;
  if (!oldSignatures(finding.subject).empty() && (finding.severity == Severity::Error || !isInHeader))
    return true;
  const std::optional<Api> api = findApi(finding.subject);
  if (!api || isInHeader)
    return false;
  const Successor successor = successorOf(*api);
  // A field's fix looks no further than its function.
  if (api->kind == Api::Kind::Field)
    return successor.rule.empty() &&
           llvm::is_contained({Successor::Fix::Attribute, Successor::Fix::Member}, successor.fix);
  return api->name.find("::") == std::string_view::npos && successor.isLocal();
}

/// The files around a commit show most of what it brings. Anything more is left to the whole project.
bool isSettledBySlice(const Request &request, const Files &files, const Survey &survey, Analysis &analysis) {
  const auto isSource = [&](Path path) { return isSourceFile(path) && files.isFile(path); };
  if (request.settings.exhaustive || !llvm::all_of(request.paths, isSource) || !isLarge(survey.inventory))
    return false;
  // The other files are still found as headers.
  Inventory slice{sourcesAround(files, survey.inventory, request.paths), survey.inventory.ignored};
  std::erase_if(slice.files, [&](Path file) { return !std::ranges::binary_search(survey.inventory.files, file); });
  std::ranges::set_difference(survey.inventory.files, slice.files, std::back_inserter(slice.ignored));
  std::optional<BuildFacts> build = BuildCache(request.settings, survey.inventory).load(files, slice.files);
  if (!build)
    return false;
  analysis.build = std::make_shared<const BuildFacts>(std::move(*build));
  judge(request, files, survey, slice, analysis);
  const auto concernsOthers = [&](const Unit &unit) {
    return llvm::any_of(unit.deviceNeeds, [&](const DeviceNeed &need) {
      return (llvm::is_contained(request.paths, unit.file) && !need.kernel.empty()) ||
             llvm::any_of(request.paths, [&](Path file) {
               return need.span.file == file ||
                      (need.symbol.span && indexOf(files, file).mentions(files.text(need.symbol.span)));
             });
    });
  };
  return llvm::all_of(analysis.findings, isLocal) && llvm::none_of(analysis.sources->units, concernsOthers);
}

} // namespace

Analysis analyze(const Request &request, const Files &files, std::shared_ptr<const RecordedBuild> earlier) {
  const Settings &settings = request.settings;
  Analysis analysis;
  Survey survey = surveyProject(settings.root, request.paths, request.excluded);
  for (const Path file : survey.inventory.files)
    if (file.name() == kConfigName && file.parent() != settings.root)
      survey.gaps.push_back(
          {Span::whole(file),
           fmt::format("this config does not apply, since the paths reach outside its folder; check '{}' on its own",
                       file.parent().shown())});
  analysis.timings.lap(fmt::format("list {}", counted(survey.inventory.files.size(), "file")));
  files.assumeGenerated({});
  if (!earlier && isSettledBySlice(request, files, survey, analysis))
    return analysis;

  analysis = {.timings = std::move(analysis.timings)};
  files.assumeGenerated({});
  if (!earlier || !earlier->consulted.stillHolds(files)) {
    earlier = std::make_shared<const RecordedBuild>(readRecordedBuild(settings, files, survey.inventory));
    if (files.overlaid().empty() && isLarge(survey.inventory))
      BuildCache(settings, survey.inventory).store(*earlier);
  }
  analysis.recorded = earlier;
  analysis.build = {earlier, &earlier->facts};
  judge(request, files, survey, survey.inventory, analysis);
  return analysis;
}

} // namespace culift
