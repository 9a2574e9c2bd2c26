#include "source/plan/unit_plan.h"

#include "knowledge/releases.h"
#include "knowledge/toolkit_headers.h"
#include "model/file_kinds.h"
#include "source/name_shape.h"
#include "source/plan/include_search.h"
#include "source/plan/unit_sharing.h"
#include "source/toolkit_folders.h"

#include <set>
#include <unordered_set>

#include "source/plan/unknown_macros.h"
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace culift {
namespace {

/// See Unit::formerArchitecture.
int formerArchitectureOf(const Step &step, const Settings &settings) {
  const std::vector<int> buildable = architecturesBuiltBy(settings.to);
  std::set<int> numbers;
  for (const CodeRequest &request : step.codeRequests)
    numbers.insert(request.arch ? request.arch->number : buildable.front());
  if (const Release *left = findRelease(releaseBeingLeft(settings)); left && numbers.empty() && !step.hasUnknownWords)
    numbers.insert(left->defaultArchitecture);
  return !numbers.empty() && *numbers.rbegin() < buildable.front() ? *numbers.rbegin() : 0;
}

class UnitPlanner {
public:
  UnitPlanner(const Settings &settings, const Files &files, const Inventory &inventory)
      : settings_(settings), files_(files), search_(files, inventory), sharing_(files), inventory_(inventory),
        listed_(inventory.files.begin(), inventory.files.end()) {}

  UnitPlan run(const BuildFacts &build) {
    for (const auto &[index, step] : llvm::enumerate(build.steps))
      for (const Input &input : step.inputs)
        if (input.kind == Input::Kind::Source && listed_.contains(input.file))
          addCompiled(jobFor(step, input, build.generated), step.command.condition, index);
    for (PlannedUnit &unit : plan_.units)
      for (const std::string &macro : switchedMacros_[unit.job.file])
        if (llvm::none_of(unit.job.defines, [&](const std::string &define) { return macroOf(define) == macro; }))
          unit.job.switchedMacros.push_back(macro);
    addUncovered({SourceKind::CudaSource, SourceKind::CSource, SourceKind::CxxSource});
    addUncovered({SourceKind::CudaHeader, SourceKind::Header});
    for (PlannedUnit &unit : plan_.units)
      answerFeatureTests(unit);
    noteUnknownMacros(files_, build, plan_.units);
    return std::move(plan_);
  }

private:
  ParseJob baseJob(Path file, Language language) const {
    ParseJob job{file, language};
    job.target = settings_.to;
    job.defines = settings_.defines;
    job.includeFolders = settings_.includeDirectories;
    if (language == Language::Cuda) {
      job.architectures = {findRelease(settings_.to)->defaultArchitecture};
      job.formerArchitecture = formerArchitectureOf({}, settings_);
    }
    return job;
  }

  /// System folders differ from one machine to the next, as toolkits do.
  bool isProjectFolder(const SearchFolder &folder) const {
    if (folder.folder.empty() || isToolkitFolder(files_, folder.folder))
      return false;
    return folder.folder.isWithin(settings_.root) || folder.text.str().starts_with("..");
  }

  std::vector<int> architecturesOf(const Step &step) const {
    const std::vector<int> buildable = architecturesBuiltBy(settings_.to);
    std::set<int> numbers;
    for (const CodeRequest &request : step.codeRequests) {
      if (request.keyword.starts_with("all"))
        numbers.insert({buildable.front(), buildable.back()});
      else if (request.arch && llvm::is_contained(buildable, request.arch->number))
        numbers.insert(request.arch->number);
    }
    return {numbers.begin(), numbers.end()};
  }

  ParseJob jobFor(const Step &step, const Input &input, const Generated &generated) const {
    ParseJob job = baseJob(input.file, input.file.extension() == ".cu" ? Language::Cuda : input.language);
    for (const auto &[macro, condition] : generated.macros)
      if (step.command.condition.implies(condition))
        job.defines.push_back(macro);
    for (const TracedText &define : step.defines)
      if (define.isKnown())
        job.defines.push_back(define.str());
    for (const SearchFolder &folder : step.includeFolders)
      if (isProjectFolder(folder) && !llvm::is_contained(job.includeFolders, folder.folder))
        job.includeFolders.push_back(folder.folder);
    llvm::copy_if(step.forcedIncludes, std::back_inserter(job.forcedIncludes),
                  [&](Path file) { return file.isWithin(settings_.root) && files_.isFile(file); });
    if (step.standard && step.standard->isKnown())
      job.standard = step.standard->str();
    if (step.driver == Driver::Nvcc)
      job.defines.emplace_back("__NVCC__");
    if (job.language == Language::Cuda) {
      if (std::vector<int> numbers = architecturesOf(step); !numbers.empty())
        job.architectures = std::move(numbers);
      job.formerArchitecture = formerArchitectureOf(step, settings_);
      job.rdc = step.rdc;
      // Nearly every project has a debug switch, and it is not worth a second parse of each unit.
      job.keepsDeadCode = step.option("device-debug") && step.command.condition.isDefault();
    }
    return job;
  }

  /// Answers the unit's questions about what the target has, since the headers that would are not read.
  void answerFeatureTests(PlannedUnit &unit) {
    for (const Path file : unit.closure) {
      for (const FileIndex::IncludeName &include : indexOf(files_, file).includes)
        if (include.isProbe && toolkitHasHeader(include.name, settings_.to))
          unit.job.probedHeaders.push_back(include.name);
      const auto [flags, isNew] = toolkitFlags_.try_emplace(file);
      if (isNew)
        for (const std::string_view macro : indexOf(files_, file).testedMacros)
          if (toolkitDefinesFlag(macro, settings_.to))
            flags->second.push_back(fmt::format("{0}={0}", macro));
      llvm::append_range(unit.job.defines, flags->second);
    }
  }

  /// Marks the files as dealt with, and says whether they are worth parsing.
  bool cover(const ParseJob &job, const std::vector<Path> &closure) {
    bool involvesCuda = job.language == Language::Cuda;
    for (const Path file : closure) {
      const FileIndex &summary = indexOf(files_, file);
      involvesCuda |= mayInvolveCuda(files_, file);
      if (covered_.insert(file).second && !summary.problem.empty())
        plan_.gaps.push_back(Gap::total(file, summary.problem));
    }
    return involvesCuda && indexOf(files_, job.file).problem.empty();
  }

  void addCompiled(ParseJob job, const Condition &condition, size_t step) {
    auto [closure, includes] = search_.closure(job);
    if (!cover(job, closure))
      return;
    for (const std::string &define : job.defines)
      switchedMacros_[job.file].emplace(macroOf(define));
    const size_t index = sharing_.unitFor(job, closure, condition, plan_.units);
    if (index == plan_.units.size())
      plan_.units.push_back({std::move(job), condition, {}, std::move(closure), std::move(includes)});
    PlannedUnit &unit = plan_.units[index];
    unit.steps.push_back(step);
    if (std::tuple(condition.speculative, !condition.isDefault()) <
        std::tuple(unit.condition.speculative, !unit.condition.isDefault()))
      unit.condition = condition;
  }

  PlannedUnit uncoveredUnit(Path file) {
    const SourceKind kind = sourceKindOf(file);
    const bool isCuda = kind == SourceKind::CudaSource || kind == SourceKind::CudaHeader ||
                        (kind != SourceKind::CSource && indexOf(files_, file).hasCudaSyntax);
    ParseJob job = baseJob(file, isCuda ? Language::Cuda : kind == SourceKind::CSource ? Language::C : Language::Cxx);
    job.isLoneHeader = kind == SourceKind::CudaHeader || kind == SourceKind::Header;
    auto [closure, includes] = search_.closure(job);
    return {std::move(job), {}, {}, std::move(closure), std::move(includes)};
  }

  void addUncovered(std::initializer_list<SourceKind> kinds) {
    std::vector<PlannedUnit> candidates;
    for (const Path file : inventory_.files)
      // A copy of a toolkit's header that nothing includes stands in for the real one, and never meets it.
      if (llvm::is_contained(kinds, sourceKindOf(file)) && !covered_.contains(file) && !isNamedLikeToolkitHeader(file))
        candidates.push_back(uncoveredUnit(file));
    // A file's closure is larger than that of any file it includes, so includers come first and cover the rest.
    std::ranges::stable_sort(candidates, std::greater(), [](const PlannedUnit &unit) { return unit.closure.size(); });
    for (PlannedUnit &unit : candidates)
      if (!covered_.contains(unit.job.file) && cover(unit.job, unit.closure))
        plan_.units.push_back(std::move(unit));
  }

  const Settings &settings_;
  const Files &files_;
  IncludeSearch search_;
  UnitSharing sharing_;
  const Inventory &inventory_;
  const std::unordered_set<Path> listed_;
  std::unordered_set<Path> covered_;
  std::unordered_map<Path, std::set<std::string>> switchedMacros_;
  std::unordered_map<Path, std::vector<std::string>> toolkitFlags_; ///< That each file tests.
  UnitPlan plan_;
};

} // namespace

UnitPlan planUnits(const Settings &settings, const Files &files, const Inventory &inventory, const BuildFacts &build) {
  return UnitPlanner(settings, files, inventory).run(build);
}

} // namespace culift
