// Switches are explored breadth first. A configuration goes on to the switches that it was the first to meet, so
// nested options are reached without trying every combination.

#include "build/cmake/read_cmake.h"

#include "build/cmake/generate/generator.h"
#include "build/cmake/language/interpreter.h"
#include "build/cmake/presets.h"
#include "build/cmake/toolkit.h"

#include <fmt/format.h>

namespace culift {

namespace cmake {

namespace {

/// For all configurations of one project beyond the default one.
constexpr size_t kMostExplorationSteps = 300'000;
constexpr size_t kMostSwitchesAtOnce = 4;

/// What a configuration has shown, for those that build on it.
struct Outcome {
  std::set<Switch> switches;
  std::set<Span> refusals;
  std::shared_ptr<const Fingerprints> fingerprints = std::make_shared<Fingerprints>();
  size_t cudaCompiles = 0;
};

struct Candidate {
  Configuration configuration;
  std::shared_ptr<const Outcome> parent;
};

bool setsTheSame(const Switch &one, const Switch &other) {
  return one.name == other.name && (one.kind != Switch::Kind::Assumption || one.site == other.site);
}

bool hasCudaSources(const Inventory &inventory, Path folder) {
  auto file = std::ranges::lower_bound(inventory.files, folder);
  for (; file != inventory.files.end() && file->str().starts_with(folder.str()); ++file)
    if (file->str().ends_with(".cu") && file->isWithin(folder))
      return true;
  return false;
}

class Exploration {
public:
  Exploration(Workspace &workspace, Path topFile, Reading &reading, std::set<Path> &reached)
      : workspace_(workspace), topFile_(topFile), reading_(reading), reached_(reached) {}

  void run() {
    isAboutCuda_ = hasCudaSources(workspace_.context().inventory, topFile_.parent());
    const std::shared_ptr<const Outcome> standard = evaluate({{}, std::make_shared<Outcome>()});
    if (isAboutCuda_) {
      for (Configuration &preset : readPresets(workspace_.context().files, topFile_.parent(), reading_.gaps))
        queues_[AboutGpus].push_back({std::move(preset), standard});
      explore();
    }
    reading_.cmake.push_back(std::make_shared<CMakeFacts>(std::move(facts_)));
  }

private:
  enum Priority { AboutGpus, Other, Guess, PriorityCount };

  void explore() {
    steps_ = 0;
    while (true) {
      auto *const queue = std::ranges::find_if_not(queues_, &std::deque<Candidate>::empty);
      if (queue == queues_.end())
        return;
      if (steps_ > kMostExplorationSteps)
        break;
      const Candidate candidate = std::move(queue->front());
      queue->pop_front();
      evaluate(candidate);
    }
    if (const std::deque<Candidate> &left = queues_[AboutGpus]; !left.empty())
      reading_.gaps.push_back(
          {Span::whole(topFile_),
           fmt::format("this project has too many options to try them all; {} was the first left out",
                       conditionOf(left.front().configuration).when)});
  }

  Condition conditionOf(const Configuration &configuration) const {
    Condition condition{configuration.preset.empty() ? "" : "preset=" + configuration.preset};
    for (const Switch &each : configuration.switches) {
      condition.when += condition.when.empty() ? "" : " ";
      if (each.kind != Switch::Kind::Assumption) {
        condition.when += each.name + "=" + each.value;
        continue;
      }
      const TracedText test(workspace_.context().files.text(each.site));
      condition.when += join(splitAt(test)).str() + (each.value == "ON" ? " holds" : " does not hold");
      condition.speculative = true;
    }
    return condition;
  }

  /// A file without project() is a part of some larger project, which is taken to have enabled CUDA.
  bool isFragment() const {
    return llvm::none_of(workspace_.listFile(topFile_).invocations, [](const Invocation &each) {
      return each.name == "project" || each.name == "cmake_minimum_required";
    });
  }

  void noteFiles(const std::set<Path> &files) {
    for (const Path file : files) {
      reached_.insert(file);
      reading_.filesRead[topFile_].insert(file);
      const llvm::StringRef text = isAboutCuda_ ? "" : workspace_.context().files.text(file);
      isAboutCuda_ = isAboutCuda_ || text.contains_insensitive("cuda") || text.contains_insensitive("gpu") ||
                     text.contains_insensitive("nvcc");
    }
  }

  void keepFacts(const CMakeFacts &facts, const Condition &condition) {
    if (facts_.topFile.empty())
      facts_ = {facts.topFile, facts.minimumVersion, {}};
    for (CMakeFacts::FindCudaCall call : facts.findCudaCalls) {
      call.condition = condition;
      if (!llvm::any_of(facts_.findCudaCalls, [&](const auto &each) { return each.span == call.span; }))
        facts_.findCudaCalls.push_back(std::move(call));
    }
  }

  std::shared_ptr<const Outcome> evaluate(const Candidate &candidate) {
    Interpreter cmake(workspace_, candidate.configuration);
    cmake.configure(topFile_, isFragment());
    Observations &seen = cmake.observations;
    steps_ += seen.steps;
    noteFiles(seen.filesRead);
    const Outcome &parent = *candidate.parent;
    const auto outcome = std::make_shared<Outcome>(
        Outcome{std::move(seen.switches), std::move(seen.refusals), parent.fingerprints, parent.cudaCompiles});
    const Condition condition = conditionOf(candidate.configuration);
    // What the project itself refuses to configure is not built.
    if ((condition.when.empty() && !cmake.isForOtherPlatform) ||
        std::ranges::includes(parent.refusals, outcome->refusals)) {
      keepFacts(cmake.project.facts, condition);
      if (isAboutCuda_ && !condition.speculative)
        llvm::append_range(reading_.gaps, seen.gaps);
      keepCommands(cmake.project, condition, *outcome);
    } else {
      outcome->refusals = parent.refusals;
    }
    if (!condition.speculative && candidate.configuration.switches.size() < kMostSwitchesAtOnce)
      enqueueSwitches(candidate, outcome);
    return outcome;
  }

  void keepCommands(const Project &project, const Condition &condition, Outcome &outcome) {
    Usage usage(workspace_, project);
    Generated generated = generate(usage, *outcome.fingerprints);
    steps_ += usage.steps;
    if (usage.steps > kMostSteps)
      reading_.gaps.push_back(
          {Span::whole(topFile_), fmt::format("working out the commands stopped after {} steps", kMostSteps)});
    for (Command &command : generated.commands) {
      command.condition = condition;
      reading_.commands.push_back(std::move(command));
    }
    for (const std::string &type : usage.testedBuildTypes)
      if (llvm::StringRef(type).equals_insensitive("Debug") || llvm::StringRef(type).equals_insensitive("Release"))
        outcome.switches.insert(
            {Switch::Kind::Cache, "CMAKE_BUILD_TYPE", llvm::toLower(type[0]) == 'd' ? "Debug" : "Release", {}});
    outcome.fingerprints = std::make_shared<Fingerprints>(std::move(generated.fingerprints));
    outcome.cudaCompiles = generated.cudaCompiles;
  }

  void enqueueSwitches(const Candidate &candidate, const std::shared_ptr<const Outcome> &outcome) {
    const std::vector<Switch> &chosen = candidate.configuration.switches;
    // A switch that brings in the first CUDA sources gives every other one something new to act on.
    const bool opensCuda = candidate.parent->cudaCompiles == 0 && outcome->cudaCompiles > 0;
    if (opensCuda && !chosen.empty())
      openers_.emplace(chosen.back().name, chosen.back().value);
    for (const Switch &next : outcome->switches) {
      const auto sharesTest = [&](const Switch &each) { return next.site && each.site == next.site; };
      const auto isSame = [&](const Switch &each) { return setsTheSame(each, next); };
      const bool isNew = met_.insert(next).second || llvm::any_of(chosen, sharesTest);
      if ((!isNew && !opensCuda) || llvm::any_of(chosen, isSame) ||
          (!next.name.empty() && outcome->cudaCompiles == 0 && openers_.contains({next.name, next.value})))
        continue;
      Configuration configuration = candidate.configuration;
      configuration.switches.push_back(next);
      if (!tried_.insert(keyOf(configuration)).second)
        continue;
      const bool isAboutGpus = isNew && (mentionsGpu(next.name) || mentionsGpu(next.value));
      queues_[next.kind == Switch::Kind::Assumption ? Guess
              : isAboutGpus                         ? AboutGpus
                                                    : Other]
          .push_back({std::move(configuration), outcome});
    }
  }

  static std::set<Switch> keyOf(const Configuration &configuration) {
    std::set<Switch> key{{.name = configuration.preset}};
    for (Switch each : configuration.switches) {
      if (each.kind != Switch::Kind::Assumption)
        each.site = {};
      key.insert(std::move(each));
    }
    return key;
  }

  Workspace &workspace_;
  Path topFile_;
  Reading &reading_;
  std::set<Path> &reached_;
  CMakeFacts facts_;
  std::array<std::deque<Candidate>, PriorityCount> queues_;
  std::set<std::set<Switch>> tried_;
  std::set<Switch> met_;
  /// The names and values of the switches that bring in CUDA sources.
  std::set<std::pair<std::string, std::string>> openers_;
  size_t steps_ = 0;
  bool isAboutCuda_ = false;
};

/// Whether a folder above names the file's folder in add_subdirectory. If that was never run, it is dead code.
bool isAddedBy(Workspace &workspace, Path file, const std::set<Path> &reached) {
  for (Path above = file.parent().parent(); !above.empty(); above = above.parent()) {
    const auto addsIt = [&](const Invocation &each) {
      if (each.name != "add_subdirectory" || each.arguments.empty())
        return false;
      llvm::StringRef folder = each.arguments[0].text.str();
      if (folder.starts_with("${") && folder.contains("_DIR}/"))
        folder = folder.split("_DIR}/").second;
      return above / folder == file.parent();
    };
    if (reached.contains(above / "CMakeLists.txt") &&
        llvm::any_of(workspace.listFile(above / "CMakeLists.txt").invocations, addsIt))
      return true;
  }
  return false;
}

} // namespace

} // namespace cmake

Reading readCMake(const BuildContext &context) {
  std::vector<Path> listFiles;
  llvm::copy_if(context.inventory.files, std::back_inserter(listFiles),
                [](Path file) { return file.name() == "CMakeLists.txt"; });
  std::ranges::stable_sort(listFiles, {}, [](Path file) { return llvm::count(file.str(), '/'); });

  Reading reading;
  cmake::Workspace workspace(context);
  std::set<Path> reached;
  for (const Path file : listFiles)
    if (!reached.contains(file) && !cmake::isAddedBy(workspace, file, reached))
      cmake::Exploration(workspace, file, reading, reached).run();
    else
      reached.insert(file);
  std::ranges::stable_partition(reading.commands,
                                [](const Command &command) { return command.condition.when.empty(); });
  std::ranges::sort(reading.gaps);
  reading.gaps.erase(std::ranges::unique(reading.gaps).begin(), reading.gaps.end());
  return reading;
}

} // namespace culift
