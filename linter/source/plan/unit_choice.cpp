#include "source/plan/unit_choice.h"

#include "knowledge/api.h"
#include "knowledge/signatures.h"
#include "knowledge/toolkit_headers.h"
#include "text/file_index.h"

#include <llvm/Support/Path.h>

namespace culift {
namespace {

/// So few are parsed within a second or two.
constexpr size_t kFewUnits = 12;

/// What such an object needs of the sources is not written in any of them.
bool linksPrebuiltCode(const Inventory &inventory, const BuildFacts &build) {
  return llvm::any_of(build.steps, [&](const Step &step) {
    return llvm::any_of(step.inputs, [&](const Input &input) {
      return llvm::is_contained({".o", ".obj", ".a", ".lib"}, input.file.extension()) &&
             std::ranges::binary_search(inventory.files, input.file);
    });
  });
}

} // namespace

UnitChoice::UnitChoice(const Settings &settings, const Files &files, const Inventory &inventory,
                       const BuildFacts &build, std::vector<PlannedUnit> &units)
    : files_(files), build_(build), units_(units), sharing_(files), isChosen_(units.size()), settings_(settings),
      takesAll_(settings.exhaustive || (units.size() <= kFewUnits && !settings.isSlice()) ||
                linksPrebuiltCode(inventory, build)) {
  if (takesAll_)
    return;
  std::unordered_set<Path> sources;
  for (const PlannedUnit &unit : units)
    sources.insert(unit.closure.begin(), unit.closure.end());
  questions_.emplace(settings, files, std::vector(sources.begin(), sources.end()));
}

/// All that bears on a header's findings beside its own conditionals: how it is reached, and how the unit is built.
size_t UnitChoice::surroundingsOf(const PlannedUnit &unit, Path header) {
  std::set<llvm::StringRef> toolkitHeaders;
  llvm::DenseMap<llvm::StringRef, llvm::SmallVector<std::pair<Path, bool>>> includers;
  for (const Path file : unit.closure)
    for (const FileIndex::IncludeName &include : indexOf(files_, file).includes) {
      includers[llvm::sys::path::filename(include.name)].emplace_back(file, include.isConditional);
      if (!include.isConditional && !describeHeader(include.name).macros.empty() &&
          describeHeader(include.name).origin == HeaderOrigin::Toolkit)
        toolkitHeaders.insert(include.name);
    }
  std::set<Path> gates;
  const auto isReached = [&](bool throughConditionals) {
    std::vector pending{header};
    std::unordered_set seen{header};
    while (!pending.empty()) {
      const Path file = pending.back();
      pending.pop_back();
      for (const auto &[includer, isConditional] : includers[file.name()]) {
        if (isConditional && throughConditionals)
          gates.insert(includer);
        if ((throughConditionals || !isConditional) && seen.insert(includer).second)
          pending.push_back(includer);
      }
    }
    return seen.contains(unit.job.file);
  };
  if (!isReached(false))
    isReached(true);

  llvm::hash_code hash =
      llvm::hash_combine(unit.condition.speculative, unit.condition.isDefault(), unit.steps.empty(), unit.job.standard,
                         unit.job.rdc, unit.job.formerArchitecture, llvm::hash_combine_range(unit.job.architectures),
                         llvm::hash_combine_range(toolkitHeaders));
  for (const Path gate : gates)
    hash = llvm::hash_combine(hash, gate.str(), std::get<size_t>(sharing_.contextOf(unit, gate)));
  std::set<std::tuple<Path, Driver, Span>> builds;
  for (const size_t index : unit.steps) {
    const Step &step = build_.steps[index];
    builds.emplace(step.command.buildFile, step.driver, step.standard ? step.standard->origin() : Span());
  }
  for (const auto &[file, driver, standard] : builds)
    hash = llvm::hash_combine(hash, file.str(), driver, standard.file.str(), standard.offset);
  return hash;
}

bool UnitChoice::asksSomethingNew(const PlannedUnit &unit) {
  bool asks = questions_->mayLink(unit);
  for (const Path file : questions_->askingFiles(unit))
    if (matters(file))
      asks |=
          file == unit.job.file || asked_.emplace(sharing_.contextOf(unit, file), surroundingsOf(unit, file)).second;
  return asks;
}

void UnitChoice::learnFrom(const Unit &unit) {
  for (const Reference &reference : unit.references) {
    const std::optional<Api> api = findApi(reference.name);
    const bool isHostWait = api && api->library == "device" && !reference.onDevice;
    if (reference.kind == Reference::Kind::Assembly ||
        (api && !isHostWait && (api->isRemovedIn(settings_.to) || api->warnsIn(settings_.to))) ||
        !oldSignatures(reference.name).empty())
      filesOfInterest_.insert(reference.span.file);
    // The fixes of these look at all that calls or launches the code.
    takesAll_ |= reference.kind == Reference::Kind::Variable ||
                 (api && reference.onDevice && api->library == "device" && api->isRemovedIn(settings_.to));
  }
  for (const DeviceNeed &need : unit.deviceNeeds) {
    filesOfInterest_.insert(need.span.file);
    const llvm::StringRef name =
        llvm::StringRef(need.symbol.name).take_until([](char c) { return c == '<' || c == '('; });
    if (need.use != DeviceNeed::Use::RuntimeCall)
      neededNames_.emplace(name.substr(name.rfind(':') + 1));
  }
}

std::vector<size_t> UnitChoice::nextRound() {
  WordSet needed;
  needed.insert_range(neededNames_);
  std::unordered_map<Path, bool> concerns;
  const auto isOfInterest = [&](Path file) {
    const auto [entry, isNew] = concerns.try_emplace(file);
    if (isNew)
      entry->second = filesOfInterest_.contains(file) || mentionsAny(files_, file, needed);
    return entry->second;
  };
  std::vector<size_t> round;
  for (auto [index, unit] : llvm::enumerate(units_))
    if (!isChosen_[index] &&
        (takesAll_ || (isFirstRound_ ? asksSomethingNew(unit) : llvm::any_of(unit.closure, isOfInterest)))) {
      isChosen_[index] = true;
      sharing_.shareExploration(unit);
      llvm::copy_if(llvm::drop_begin(unit.closure), std::back_inserter(unit.job.exploredHeaders),
                    [&](Path file) { return !matters(file); });
      round.push_back(index);
    }
  isFirstRound_ = false;
  return round;
}

} // namespace culift
