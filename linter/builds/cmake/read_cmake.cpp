#include "builds/cmake/read_cmake.h"

#include "builds/cmake/generate/generator.h"
#include "builds/cmake/language/interpreter.h"
#include "builds/cmake/presets.h"
#include "builds/cmake/toolkit.h"

#include "builds/cmake/configured_files.h"
#include <fmt/format.h>

namespace culift {

namespace cmake {

namespace {

/// For all configurations of one project beyond the default one.
constexpr size_t kMostExplorationSteps = 300'000;
const std::string kPreset = "preset";

/// What a configuration has shown, for those that build on it.
struct Outcome {
  std::set<Span> refusals;
  std::shared_ptr<const Fingerprints> fingerprints = std::make_shared<Fingerprints>();
  bool hasCuda = false;
};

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
    const bool isComplete =
        exploreConfigurations(workspace_.context(), [&](const Configuration &each) { return evaluate(each); });
    if (!isComplete)
      reading_.gaps.push_back({Span::whole(topFile_),
                               fmt::format("this project has too many options to try them all; {}{} was the last",
                                           last_.isUrgent ? "" : "those whose branches mention CUDA were tried, and ",
                                           describe(last_.condition({})))});
    reading_.cmake.push_back(std::make_shared<CMakeFacts>(std::move(facts_)));
  }

private:
  /// A file without project() is a part of some larger project, which is taken to have enabled CUDA.
  bool isFragment() const {
    return llvm::none_of(workspace_.listFile(topFile_).invocations, [](const Invocation &each) {
      return each.name == "project" || each.name == "cmake_minimum_required";
    });
  }

  /// A switch is worth an early try for what its branches hold, whatever it is called.
  void noteGpuSwitches(const ListFile &file) {
    std::vector<size_t> gpuCommandsBefore = {0};
    for (const Invocation &each : file.invocations) {
      const llvm::StringRef text = workspace_.context().files.text(each.span);
      const bool counts = each.name != "message" && (mentionsGpu(text) || text.contains(".cu"));
      gpuCommandsBefore.push_back(gpuCommandsBefore.back() + counts);
    }
    for (const auto &[index, opener] : llvm::enumerate(file.invocations)) {
      size_t end = index;
      while ((opener.name == "if" || opener.name == "elseif") && file.invocations[end].blockEnd != 0)
        end = file.invocations[end].blockEnd;
      if (end > index && gpuCommandsBefore[end] > gpuCommandsBefore[index + 1])
        for (const Argument &argument : opener.arguments)
          gpuSwitches_.insert(llvm::StringRef(argument.text.str()).trim("${}"));
    }
  }

  /// Whether the message turns down the setting itself, as opposed to the toolkit or something else that it needs.
  bool rejects(Span message, const Configuration &configuration) const {
    const std::vector<Invocation> &all = workspace_.listFile(message.file).invocations;
    const size_t at = std::ranges::find(all, message, &Invocation::span) - all.begin();
    for (size_t index = at; index-- > 0;)
      if (all[index].blockEnd > at) {
        const auto namesSwitch = [&](const Argument &each) {
          return configuration.find(llvm::StringRef(each.text.str()).trim("${}"));
        };
        return all[index].name == "else" || llvm::any_of(all[index].arguments, namesSwitch);
      }
    return true;
  }

  void noteFiles(const std::set<Path> &files) {
    for (const Path file : files) {
      reached_.insert(file);
      if (reading_.filesRead[topFile_].insert(file).second)
        noteGpuSwitches(workspace_.listFile(file));
      const llvm::StringRef text = isAboutCuda_ ? "" : workspace_.context().files.text(file);
      isAboutCuda_ = isAboutCuda_ || text.contains_insensitive("cuda") || text.contains_insensitive("gpu") ||
                     text.contains_insensitive("nvcc");
    }
  }

  template <typename Fact>
  static void keepNew(std::vector<Fact> &kept, const std::vector<Fact> &found, const Condition &condition) {
    for (const Fact &fact : found)
      if (std::ranges::find(kept, fact.span, &Fact::span) == kept.end())
        kept.emplace_back(fact).condition = condition;
  }

  void keepFacts(const CMakeFacts &facts, const Condition &condition) {
    if (facts_.topFile.empty())
      facts_ = {facts.topFile, facts.minimumVersion};
    keepNew(facts_.findCudaCalls, facts.findCudaCalls, condition);
    keepNew(facts_.refusals, facts.refusals, condition);
    keepNew(facts_.gpuDetections, facts.gpuDetections, condition);
  }

  /// The outcome of the configuration that this one adds a switch or an assumption to.
  Outcome parentOf(Configuration configuration) {
    if (configuration.assumptions.empty() && !configuration.switches.empty())
      configuration.switches.pop_back();
    return outcomes_[configuration.condition({}).settings];
  }

  Branches evaluate(const Configuration &configuration) {
    Interpreter cmake(workspace_, configuration);
    if (const Switch *preset = configuration.find(kPreset))
      for (const auto &[name, value] : presets_[preset->value.str()])
        if (!configuration.find(name))
          cmake.cache(name, value);
    cmake.configure(topFile_, isFragment());
    Observations &seen = cmake.observations;
    noteFiles(seen.filesRead);

    const Outcome parent = parentOf(configuration);
    const Condition condition = configuration.spelledOut(workspace_.context().files);
    const bool isDefault = condition.isDefault();
    Outcome outcome = parent;
    // A setting that the project turns down is never built. Any other stop can be got past, and the rest still counts.
    const auto isPassable = [&](Span stop) {
      return parent.refusals.contains(stop) || (!cmake.isForOtherPlatform && !rejects(stop, configuration));
    };
    if ((isDefault && !cmake.isForOtherPlatform) || llvm::all_of(seen.refusals, isPassable)) {
      if (!condition.speculative)
        keepConfiguredFiles(cmake, condition, reading_.generated);
      keepFacts(cmake.project.facts, condition);
      if (isAboutCuda_ && !condition.speculative)
        llvm::append_range(reading_.gaps, seen.gaps);
      outcome = keepCommands(cmake, condition, *parent.fingerprints);
    }
    last_ = configuration;
    steps_ += isDefault ? 0 : seen.steps;

    Branches branches{.isLast = steps_ > kMostExplorationSteps};
    if (!isAboutCuda_ || condition.speculative)
      return branches;
    // A switch that brings in the first CUDA sources gives every other one something new to act on.
    if (outcome.hasCuda && !parent.hasCuda && !isDefault) {
      const Switch &opener = configuration.switches.back();
      branches.nvccCommands = {opener.site};
      openers_.emplace(opener.name, opener.value.str());
    }
    if (isDefault)
      addPresets(branches);
    addOffers(branches, seen, outcome.hasCuda);
    outcomes_[condition.settings] = std::move(outcome);
    return branches;
  }

  Outcome keepCommands(Interpreter &cmake, const Condition &condition, const Fingerprints &known) {
    Usage usage(workspace_, cmake.project);
    GeneratedBuild generated = generate(usage, known);
    Observations &seen = cmake.observations;
    seen.steps += usage.steps;
    if (usage.steps > kMostSteps)
      reading_.gaps.push_back(
          {Span::whole(topFile_), fmt::format("working out the commands stopped after {} steps", kMostSteps)});
    for (Command &command : generated.commands) {
      command.condition = condition;
      reading_.commands.push_back(std::move(command));
    }
    for (const llvm::StringRef tested : usage.testedBuildTypes)
      for (const char *type : {"Debug", "Release"})
        if (tested.equals_insensitive(type))
          cmake.offerSwitch("CMAKE_BUILD_TYPE", type);
    return {seen.refusals, std::make_shared<Fingerprints>(std::move(generated.fingerprints)), generated.hasCuda};
  }

  void addPresets(Branches &branches) {
    presets_ = readPresets(workspace_.context().files, topFile_.parent(), reading_.gaps);
    for (const std::string &name : llvm::make_first_range(presets_))
      branches.switches.push_back(
          {.name = kPreset, .value = TracedText(name), .isUrgent = true, .kind = Setting::Kind::Preset});
  }

  void addOffers(Branches &branches, const Observations &seen, bool hasCuda) const {
    for (const Offer &offer : seen.offers)
      if (!namesOtherVendor(environmentName(offer.name).value_or(offer.name)) && !namesOtherVendor(offer.value) &&
          (hasCuda || !openers_.contains({offer.name, offer.value})))
        branches.switches.push_back(
            {offer.name, TracedText(offer.value), offer.site, offer.isPlaceholder,
             mentionsGpu(offer.name) || mentionsGpu(offer.value) || gpuSwitches_.contains(offer.name)});
    for (const Span conditional : seen.undecided)
      for (const bool holds : {false, true})
        branches.undecided.push_back({{conditional, holds}});
  }

  Workspace &workspace_;
  Path topFile_;
  Reading &reading_;
  std::set<Path> &reached_;
  CMakeFacts facts_;
  Presets presets_;
  /// By their condition.
  std::map<std::vector<Setting>, Outcome> outcomes_;
  /// The names and values of the switches that bring in CUDA sources.
  std::set<std::pair<std::string, std::string>> openers_;
  llvm::StringSet<> gpuSwitches_;
  Configuration last_;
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
    if (!reached.contains(file) && !context.focus.leavesOut(file) && !cmake::isAddedBy(workspace, file, reached))
      cmake::Exploration(workspace, file, reading, reached).run();
    else
      reached.insert(file);
  return reading;
}

} // namespace culift
