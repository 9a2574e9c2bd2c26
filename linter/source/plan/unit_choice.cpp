#include "source/plan/unit_choice.h"

#include "text/file_index.h"

#include "source/name_shape.h"
#include <llvm/ADT/MapVector.h>
#include <llvm/Support/Path.h>

namespace culift {
namespace {

/// So few are parsed within a second or two.
constexpr size_t kFewUnits = 12;

std::vector<std::string> cudaHeaderNames(const Files &files, const std::vector<Path> &closure) {
  std::set<std::string_view> names;
  const auto leadsToCuda = [&](const FileIndex::IncludeName &include) {
    return names.contains(llvm::sys::path::filename(include.name));
  };
  for (size_t before = SIZE_MAX; before != names.size();) {
    before = names.size();
    for (const Path file : llvm::reverse(llvm::drop_begin(closure)))
      if (mayInvolveCuda(files, file) || llvm::any_of(indexOf(files, file).includes, leadsToCuda))
        names.insert(file.name());
  }
  return {names.begin(), names.end()};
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
    : files_(files), build_(build), units_(units), sharing_(files), visits_(units.size()), leads_(settings, files),
      settings_(settings), takesAll_(settings.exhaustive || (units.size() <= kFewUnits && !settings.isSlice()) ||
                                     linksPrebuiltCode(inventory, build)) {
  if (takesAll_)
    return;
  std::unordered_set<Path> sources;
  for (const PlannedUnit &unit : units)
    sources.insert(unit.closure.begin(), unit.closure.end());
  const std::vector<Path> all(sources.begin(), sources.end());
  sharing_.meet(all);
  definedDeadMacros_ = definedDeadMacros(files, all);
  sources.clear();
  graphs_.reserve(units.size());
  for (const PlannedUnit &unit : units) {
    const std::vector<Path> &live = graphs_.emplace_back(files, unit, definedDeadMacros_).live();
    sources.insert(live.begin(), live.end());
  }
  questions_.emplace(settings, files, build, units, std::vector(sources.begin(), sources.end()));
  gatherQuestions();
  for (const auto &[index, unit] : llvm::enumerate(units))
    if (questions_->mayLink(unit))
      linking_.insert(index);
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
    for (const CodeRequest &request : step.codeRequests)
      if (request.arch && unit.job.formerArchitecture != 0)
        builds.emplace(step.command.buildFile, step.driver, request.arch->digits.origin());
  }
  for (const auto &[file, driver, flag] : builds)
    hash = llvm::hash_combine(hash, file.str(), driver, flag.file.str(), flag.offset);
  return hash;
}

bool UnitChoice::suitsCccl(const PlannedUnit &unit) const {
  return llvm::all_of(unit.steps, [&](size_t index) {
    const Step &step = build_.steps[index];
    return unit.job.language == Language::Cuda && step.driver == Driver::Nvcc &&
           (!step.standard ||
            llvm::is_contained({"17", "20", "23"}, llvm::StringRef(step.standard->str()).take_back(2)));
  });
}

void UnitChoice::gatherQuestions() {
  const auto certaintyOf = [&](size_t index) {
    return std::pair(units_[index].condition.speculative, !units_[index].condition.isDefault());
  };
  llvm::MapVector<std::tuple<const std::string *, size_t, unsigned>, Question> alike;
  for (const auto &[index, unit] : llvm::enumerate(units_)) {
    const size_t shape = llvm::hash_combine(unit.job.language, unit.steps.empty(), unit.job.formerArchitecture,
                                            graphs_[index].hasUnknownHeader());
    const bool suits = suitsCccl(unit);
    const size_t build = llvm::hash_combine(shape, certaintyOf(index), surroundingsOf(index), suits);
    for (const Path file : questions_->askingFiles(unit, graphs_[index])) {
      if (!matters(file))
        continue;
      asking_.try_emplace(file);
      const size_t meaning =
          std::get<size_t>(sharing_.contextOf(unit, file, questions_->sitesOf(file).words, &graphs_[index]));
      for (const bool isOfBuild : {false, true}) {
        Question &question = alike[{&file.str(), llvm::hash_combine(meaning, isOfBuild ? build : shape), isOfBuild}];
        question.file = file;
        question.isOfBuild = isOfBuild && !questions_->concernsEachBuild(file, unit);

        question.suitsCccl = suits;
        question.readers.push_back(index);
      }
    }
  }
  for (auto &[key, question] : alike) {
    std::vector<size_t> &readers = question.readers;
    const Sites &sites = questions_->sitesOf(question.file);
    for (const int branch : sites.branches)
      if (llvm::any_of(readers, [&](size_t index) { return !graphs_[index].isDead(question.file, branch); }))
        question.unread.insert(branch);
    // What unset macros lead to belongs to no build, so one question is enough for that.
    if (const bool isOfBuild = std::get<unsigned>(key); !isOfBuild)
      question.unexplored = question.unread;
    // A macro with a question shows its answer only where it is used.
    const auto usesWords = [&](size_t index) {
      return llvm::any_of(
          sites.macros, [&](llvm::StringRef macro) { return indexOf(files_, units_[index].job.file).mentions(macro); });
    };
    std::ranges::stable_sort(readers, {}, [&](size_t index) {
      return std::tuple(certaintyOf(index), !graphs_[index].isSurelyRead(question.file), !usesWords(index));
    });
    // What the default build shows, a switch can only repeat; but not the other way round.
    for (auto end = readers.begin() + 1; end <= readers.end(); ++end)
      if (end == readers.end() || certaintyOf(*end) != certaintyOf(end[-1]))
        open_.emplace_back(question).readers.resize(end - readers.begin());
  }
  // A header's question is then put to a unit that has one of its own.
  std::ranges::stable_sort(open_, {}, [](const Question &each) { return each.readers.size(); });
}

bool UnitChoice::pursue(Question &question, size_t most, std::set<size_t> &round) {
  const Path file = question.file;
  if (question.isOfBuild && !leads_.concernBuild(file, question.suitsCccl))
    return true;
  for (const size_t index : question.readers)
    if (const auto read = visits_[index].branches.find(file); read != visits_[index].branches.end())
      if (std::erase_if(question.unread, [&](int branch) { return read->second.contains(branch); }) > 0)
        question.outcomes.clear();
  std::erase_if(question.unexplored, [&](int branch) {
    return !question.unread.contains(branch) || llvm::any_of(question.readers, [&](size_t index) {
      return visits_[index].explored.contains({file, branch});
    });
  });
  if (question.unread.empty())
    return false;
  // Finding a way into a branch is left to the other questions.
  if (question.isOfBuild && llvm::none_of(question.unread, [&](int branch) { return asking_[file].contains(branch); }))
    return true;

  std::vector<llvm::StringRef> words;
  for (const int branch : question.unread)
    llvm::append_range(words, indexOf(files_, file).wordsOver(branch));
  const auto hashOf = [&](size_t index, llvm::ArrayRef<llvm::StringRef> macros) {
    return std::get<size_t>(sharing_.contextOf(units_[index], file, macros, &graphs_[index]));
  };
  const auto outcomeOf = [&](size_t index) {
    const auto [entry, isNew] = question.outcomes.try_emplace(index);
    return isNew ? entry->second = hashOf(index, words) : entry->second;
  };
  const auto wayOf = [&](size_t index) {
    const auto [entry, isNew] = question.ways.try_emplace(index);
    if (isNew) {
      const IncludeGraph::Gates gates = graphs_[index].gatesOf(file);
      entry->second = llvm::hash_combine(gates.identity, hashOf(index, llvm::to_vector(gates.words)));
    }
    return entry->second;
  };

  std::set<size_t> seen;
  std::set<std::pair<size_t, size_t>> tried;
  for (const size_t index : question.readers) {
    if (question.unexplored.empty() ? !visits_[index].isChosen && !round.contains(index)
                                    : !visits_[index].sought.contains(file))
      continue;
    if (round.contains(index))
      return true;
    if (visits_[index].branches.contains(file))
      seen.insert(outcomeOf(index));
    tried.emplace(outcomeOf(index), wayOf(index));
  }
  std::vector<size_t> readers = question.readers;
  const bool leadsSurely = graphs_[readers.front()].isSurelyRead(file);
  std::ranges::stable_partition(readers, [&](size_t index) {
    return round.contains(index) && graphs_[index].isSurelyRead(file) >= leadsSurely &&
           units_[index].condition.isDefault() >= units_[question.readers.front()].condition.isDefault();
  });
  size_t taken = 0;
  for (const size_t index : readers) {
    if (taken == most)
      break;
    if (seen.contains(outcomeOf(index)) || !tried.emplace(outcomeOf(index), wayOf(index)).second)
      continue;
    round.insert(index);

    if (!question.unexplored.empty())
      visits_[index].sought[file].insert(question.unexplored.begin(), question.unexplored.end());
    if (graphs_[index].isSurelyRead(file))
      seen.insert(outcomeOf(index));
    ++taken;
  }
  return taken > 0;
}

void UnitChoice::learnFrom(size_t planned, const ParseResult &result) {
  Visit &visit = visits_[planned];
  for (const auto [file, branch] : result.read)
    if (const auto asking = asking_.find(file); asking != asking_.end()) {
      asking->second.insert(branch);
      visit.branches[file].insert(branch);
    }
  // These stay unread, since another unit may read them for certain.
  visit.explored.insert(result.explored.begin(), result.explored.end());
  for (const Unit &unit : result.units)
    leads_.learnFrom(unit, units_[planned].job.isLoneHeader);
  takesAll_ |= leads_.concernAll();
}

std::vector<size_t> UnitChoice::nextRound() {

  std::map<Language, std::unordered_map<Path, bool>> concerns;
  const auto isOfInterest = [&](size_t index) {
    const Language language = units_[index].job.language;
    return llvm::any_of(graphs_[index].live(), [&, &known = concerns[language]](Path file) {
      const auto [entry, isNew] = known.try_emplace(file);
      return isNew ? entry->second = leads_.concernIncluders(file, language) : entry->second;
    });
  };
  std::set<size_t> round;
  if (std::exchange(hasTakenAll_, takesAll_))
    return {};
  for (size_t index = 0; index < units_.size(); ++index)
    if (!visits_[index].isChosen && (takesAll_ || linking_.contains(index) || (rounds_ > 0 && isOfInterest(index))))
      round.insert(index);
  // Few rounds are enough, as each takes twice as many tries.
  const size_t most = size_t{1} << std::min<size_t>(rounds_++, 16);
  std::erase_if(open_, [&](Question &question) { return !pursue(question, most, round); });
  for (const size_t index : round)
    prepareJob(index);
  return {round.begin(), round.end()};
}

void UnitChoice::prepareJob(size_t index) {
  PlannedUnit &unit = units_[index];
  ParseJob &job = unit.job;
  Visit &visit = visits_[index];
  visit.isChosen = true;
  job.focus = settings_.slice;
  job.mayLink = takesAll_ || linking_.contains(index);
  if (takesAll_) {
    job.askingFiles.reset();
    job.cudaHeaderNames = cudaHeaderNames(files_, unit.closure);
    sharing_.shareExploration(unit);
  } else {
    job.tellingFiles = questions_->askingFiles(unit, graphs_[index]);
    llvm::copy_if(graphs_[index].live(), std::back_inserter(job.tellingFiles),
                  [&](Path file) { return file == job.file || !questions_->exportsOf(file).empty(); });
    job.askingFiles.emplace();
    for (const auto &[file, branches] : visit.sought)
      job.askingFiles->push_back({file, {branches.begin(), branches.end()}, graphs_[index].namesLeadingTo(file)});
  }
}

} // namespace culift
