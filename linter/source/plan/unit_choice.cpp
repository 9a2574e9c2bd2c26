#include "source/plan/unit_choice.h"

#include "knowledge/api.h"
#include "knowledge/toolkit_headers.h"
#include "text/file_index.h"

#include "knowledge/watched_names.h"
#include <llvm/Support/Path.h>

namespace culift {
namespace {

/// So few are parsed within a second or two.
constexpr size_t kFewUnits = 12;

/// Whether the finding or the fix for it may change with what other units that read its file show.
bool concernsOtherUnits(const Files &files, const Reference &reference, Version target) {

  const std::optional<Api> api = findApi(reference.name);
  if (!api || (api->library == "device" && (!reference.onDevice || reference.isUncertain)) ||
      !(api->isRemovedIn(target) || api->warnsIn(target)))
    return reference.kind == Reference::Kind::Assembly;
  const auto isItsUsing = [&](llvm::StringRef used) {
    return used.contains("::") && llvm::StringRef(reference.name).ends_with(used.rsplit("::").second);
  };
  return reference.isUncertain || llvm::any_of(indexOf(files, reference.span.file).usings, isItsUsing) ||
         !successorOf(*api).isLocal();
}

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
    : files_(files), build_(build), units_(units), sharing_(files), isChosen_(units.size()), filesRead_(units.size()),
      settings_(settings), takesAll_(settings.exhaustive || (units.size() <= kFewUnits && !settings.isSlice()) ||
                                     linksPrebuiltCode(inventory, build)) {
  if (takesAll_)
    return;
  std::unordered_set<Path> sources;
  for (const PlannedUnit &unit : units)
    sources.insert(unit.closure.begin(), unit.closure.end());
  WordSet defined;
  for (const Path file : std::exchange(sources, {}))
    for (const FileIndex::Directive &directive : indexOf(files, file).directives)
      if (directive.keyword == "define" && isNeverDefined(directive.subject) &&
          !indexOf(files, file).isConditional(directive.span.offset))
        defined.insert(directive.subject);
  graphs_.reserve(units.size());
  for (const PlannedUnit &unit : units) {
    const std::vector<Path> &live = graphs_.emplace_back(files, unit, defined).live();
    sources.insert(live.begin(), live.end());
  }
  questions_.emplace(settings, files, std::vector(sources.begin(), sources.end()));
  gatherQuestions();
}

/// All that bears on a file's findings beside its own conditionals: how the unit is built.
size_t UnitChoice::surroundingsOf(size_t index) const {
  const PlannedUnit &unit = units_[index];

  llvm::hash_code hash =
      llvm::hash_combine(unit.job.standard, unit.job.rdc, llvm::hash_combine_range(unit.job.architectures));
  for (const llvm::StringRef macro : graphs_[index].toolkitMacros())
    hash = llvm::hash_combine(hash, macro);
  std::set<std::tuple<Path, Driver, Span>> builds;
  for (const size_t each : unit.steps) {
    const Step &step = build_.steps[each];
    builds.emplace(step.command.buildFile, step.driver, step.standard ? step.standard->origin() : Span());
  }
  for (const auto &[file, driver, standard] : builds)
    hash = llvm::hash_combine(hash, file.str(), driver, standard.file.str(), standard.offset);
  return hash;
}

void UnitChoice::gatherQuestions() {
  std::map<std::pair<UnitSharing::Context, size_t>, size_t> numbers;
  std::set<std::pair<UnitSharing::Context, size_t>> readByDefault;
  for (const auto &[index, unit] : llvm::enumerate(units_)) {
    const size_t shape =
        llvm::hash_combine(unit.steps.empty(), unit.job.formerArchitecture, graphs_[index].hasUnknownHeader());
    const size_t kind = llvm::hash_combine(unit.condition.speculative, unit.condition.isDefault(), shape);
    const size_t build = llvm::hash_combine(kind, surroundingsOf(index));

    for (const Path file : questions_->askingFiles(unit, graphs_[index])) {
      if (!matters(file))
        continue;
      asking_.insert(file);
      const UnitSharing::Context context =
          sharing_.contextOf(unit, file, questions_->decidingMacrosOf(file), &graphs_[index]);
      if (unit.condition == Condition() && graphs_[index].isSurelyRead(file))
        readByDefault.emplace(context, shape);
      for (const bool isOfBuild : {false, true}) {
        // What the default build shows, a switch that leaves it alike can only repeat.
        if (!isOfBuild && unit.condition != Condition() && readByDefault.contains({context, shape}))
          continue;
        const auto [number, isNew] = numbers.try_emplace({context, isOfBuild ? build : kind}, open_.size());
        if (isNew)
          open_.push_back({.file = file, .isOfBuild = isOfBuild && !questions_->mayClash(file)});
        std::deque<size_t> &readers = open_[number->second].readers;
        const bool leads =
            graphs_[index].isSurelyRead(file) && (readers.empty() || !graphs_[readers.front()].isSurelyRead(file));
        readers.insert(leads ? readers.begin() : readers.end(), index);
      }
    }
  }
}

bool UnitChoice::pursue(Question &question, size_t most, std::set<size_t> &round) {
  if (question.isOfBuild && !filesOfBuild_.contains(question.file))
    return true;
  if (llvm::any_of(question.readers, [&](size_t index) { return filesRead_[index].contains(question.file); }))
    return false;
  if (llvm::any_of(question.readers, [&](size_t index) { return round.contains(index); }))
    return true;
  size_t taken = 0;
  for (const size_t index : question.readers) {
    llvm::hash_code gates = 0;
    for (const Path gate : graphs_[index].gatesOf(question.file))
      gates = llvm::hash_combine(gates, gate.str(),
                                 std::get<size_t>(sharing_.contextOf(units_[index], gate, &graphs_[index])));
    if (question.gatesTried.insert(gates).second && !isChosen_[index]) {
      round.insert(index);
      if (++taken == most)
        break;
    }
  }
  return taken > 0;
}

void UnitChoice::learnFrom(size_t planned, const Unit &unit) {
  filesRead_[planned].insert(unit.file);
  for (const Include &include : unit.includes) {
    // What only an unset macro leads to may be read for certain by another unit.
    if (unit.condition.settings.empty())
      filesRead_[planned].insert(include.resolved);
    if (isCcclHeader(include.name) || (include.resolved.empty() && findApi(include.name)))
      filesOfBuild_.insert(include.span.file);
  }
  for (const Reference &reference : unit.references) {
    const std::optional<Api> api = findApi(reference.name);
    if (isWatchedNamespace(llvm::StringRef(reference.name).split("::").first))
      filesOfBuild_.insert(reference.span.file);
    if (concernsOtherUnits(files_, reference, settings_.to))
      filesOfInterest_.insert(reference.span.file);
    // The fixes of these look at all that calls or launches the code.
    takesAll_ |= reference.kind == Reference::Kind::Variable;
    if (api && reference.onDevice && !reference.isUncertain && reference.function >= 0 && api->library == "device" &&
        api->isRemovedIn(settings_.to)) {
      const Function &function = unit.functions[reference.function];
      for (const Function &each : unit.functions)
        if (!each.isInternal && (&each == &function || llvm::any_of(each.kernels, [&](const std::string &kernel) {
              return llvm::is_contained(function.kernels, kernel);
            })))
          neededNames_.emplace(each.name.substr(each.name.rfind(':') + 1));
    }
  }
  for (const DeviceNeed &need : unit.deviceNeeds) {
    if (!matters(need.span.file) && need.kernel.empty())
      continue;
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
  std::set<size_t> round;
  for (const auto &[index, unit] : llvm::enumerate(units_))
    if (!isChosen_[index] &&
        (takesAll_ || (rounds_ == 0 ? questions_->mayLink(unit) : llvm::any_of(graphs_[index].live(), isOfInterest))))
      round.insert(index);
  // Few rounds are enough, as each takes twice as many tries.
  const size_t most = size_t{1} << std::min<size_t>(rounds_++, 16);
  if (!takesAll_)
    std::erase_if(open_, [&](Question &question) { return !pursue(question, most, round); });

  for (const size_t index : round) {
    PlannedUnit &unit = units_[index];
    isChosen_[index] = true;
    unit.job.focus = settings_.slice;
    sharing_.shareExploration(
        unit, [&](Path header) { return !asking_.contains(header) || graphs_[index].isSurelyRead(header); });
    llvm::copy_if(llvm::drop_begin(unit.closure), std::back_inserter(unit.job.exploredHeaders),
                  [&](Path file) { return !matters(file); });
  }
  return {round.begin(), round.end()};
}

} // namespace culift
