#include "source/read_sources.h"

#include "source/parse_unit.h"
#include "source/plan/unit_plan.h"

#include "source/run/serialization.h"
#include "source/run/worker_pool.h"

#include "source/plan/unit_choice.h"
#include "source/recover/stand_ins.h"
#include "text/disk_cache.h"
#include "text/file_index.h"
#include <algorithm>

namespace culift {
namespace {

/// Empty where the files that the unit reads cannot be told beforehand.
std::string keyOf(const DiskCache &cache, const PlannedUnit &unit, const Files &files, Path root) {
  std::string inputs = serialize(unit.job, root);
  for (const Path file : unit.closure) {
    const FileIndex &index = indexOf(files, file);
    if (index.hasComputedInclude)
      return "";
    inputs += fmt::format("{} {:x}\n", file.relativeTo(root), index.contentHash);
  }
  return cache.keyOf(inputs);
}

void parseRound(const std::vector<PlannedUnit> &units, const std::vector<size_t> &round, const Settings &settings,
                const Files &files, const Progress &progress, WorkerLimits &limits, std::vector<ParseResult> &results) {
  const Path root = settings.root;
  const DiskCache cache(settings.cacheDirectory, "facts");
  std::vector<std::string> keys(units.size());
  std::deque<size_t> missed;
  size_t done = 0;
  for (const size_t index : round) {
    const std::optional<std::string> bytes = cache.load(keys[index] = keyOf(cache, units[index], files, root));
    if (std::optional<ParseResult> cached = bytes ? deserialize(*bytes, root) : std::nullopt) {
      results[index] = std::move(*cached);
      ++done;
    } else {
      missed.push_back(index);
    }
  }

  const auto parse = [&](size_t index) {
    std::string bytes = serialize(parseUnit(units[index].job, files), root);
    cache.store(keys[index], bytes);
    return bytes;
  };
  const auto finished = [&](size_t index, llvm::Expected<std::string> bytes) {
    if (std::optional<ParseResult> result = bytes ? deserialize(*bytes, root) : std::nullopt)
      results[index] = std::move(*result);
    else
      results[index] = {{},
                        {Gap::total(units[index].job.file,
                                    bytes ? "the parser's answer was damaged" : llvm::toString(bytes.takeError()))}};
    progress(++done, round.size());
  };
  // Made once here, the tables are there in every worker.
  if (!missed.empty())
    std::ignore = isWatchedField("");
  runIsolated(missed, limits, parse, finished);
  if (!missed.empty())
    cache.prune();
}

void placeInBuild(Unit &unit, const PlannedUnit &planned, const Generated &generated) {
  const std::vector<Setting> unsetMacros = std::exchange(unit.condition, planned.condition).settings;
  if (unsetMacros.empty()) {
    unit.steps = planned.steps;
    return;
  }
  for (const Setting &macro : unsetMacros)
    if (const auto switched = generated.macros.find(macro.name); switched != generated.macros.end()) {
      if (!unit.condition.implies(switched->second))
        llvm::append_range(unit.condition.settings, switched->second.settings);
    } else {
      unit.condition.settings.push_back(macro);
      // Where no build file covers the file, whatever does build it may well set the macro.
      unit.condition.speculative |= !planned.steps.empty();
    }
}

} // namespace

SourceFacts readSources(const Settings &settings, const Files &files, const Inventory &inventory,
                        const BuildFacts &build, const Progress &progress) {
  UnitPlan plan = planUnits(settings, files, inventory, build);
  SourceFacts facts{{}, std::move(plan.gaps)};
  std::vector<ParseResult> results;
  // A unit that is not parsed is known to have nothing to report.
  for (const PlannedUnit &planned : plan.units) {
    const ParseJob &job = planned.job;
    results.push_back({{{.file = job.file,
                         .isCuda = job.language == Language::Cuda,
                         .isC = job.language == Language::C,
                         .architectures = job.architectures}}});
  }
  WorkerLimits limits{settings.jobs};
  UnitChoice choice(settings, files, inventory, build, plan.units);
  for (std::vector<size_t> round = choice.nextRound(); !round.empty(); round = choice.nextRound()) {
    parseRound(plan.units, round, settings, files, progress, limits, results);
    facts.parsedJobs += round.size();
    for (const size_t index : round)
      choice.learnFrom(index, results[index]);
  }
  for (auto [planned, result] : llvm::zip(plan.units, results)) {
    for (Unit &unit : result.units) {
      // Steps that differ only in macros which the unit never spells share it, so the parse may not have seen these.
      for (const size_t step : planned.steps)
        for (const TracedText &define : build.steps[step].defines)
          unit.macroHashes.push_back(llvm::djbHash(macroOf(define.str())));
      for (const std::string &define : settings.defines)
        unit.macroHashes.push_back(llvm::djbHash(macroOf(define)));
      llvm::sort(unit.macroHashes);
      unit.macroHashes.erase(llvm::unique(unit.macroHashes), unit.macroHashes.end());
      placeInBuild(unit, planned, build.generated);
      facts.units.push_back(std::move(unit));
    }
    llvm::append_range(facts.gaps, result.gaps);
  }
  std::ranges::sort(facts.gaps);
  facts.gaps.erase(std::ranges::unique(facts.gaps).begin(), facts.gaps.end());
  return facts;
}

} // namespace culift
