#include "builds/command/programs.h"
#include "builds/plain_values.h"
#include "builds/python/evaluator.h"
#include "text/matches.h"

#include <unordered_set>

#include <llvm/ADT/STLExtras.h>

namespace culift::python {

void Evaluator::doubtAlternatives() {
  std::multimap<Branch, Command *> compiling;
  for (auto [command, branch] : llvm::zip(reading.commands, commandBranches_))
    if (runsNvcc(command.words))
      compiling.emplace(branch, &command);
  const auto wordsIn = [&](Branch begin, Branch end) {
    std::vector<TracedText *> words;
    for (const auto &[branch, command] : llvm::make_range(compiling.lower_bound(begin), compiling.lower_bound(end)))
      llvm::append_range(words, llvm::make_pointer_range(command->words));
    return words;
  };
  for (const Fork &fork : forks_) {
    const std::array sides{wordsIn(fork.first, fork.second), wordsIn(fork.second, fork.end)};
    if (sides[0].empty() || sides[1].empty())
      continue;
    std::map<std::string, std::set<size_t>> sidesWith;
    for (const auto &[side, words] : llvm::enumerate(sides))
      for (const TracedText *word : words)
        sidesWith[word->str()].insert(side);
    for (TracedText *word : llvm::concat<TracedText *const>(sides[0], sides[1]))
      if (sidesWith[word->str()].size() == 1 && matches("^--?[a-z]|(sm|compute)_[0-9]+[af]?$", word->str()) &&
          !isHarmlessFlag(word->str()) && !isOneOf(word->str(), {"-c", "-o"})) {
        *word = TracedText::unknown(fork.site);
        for (const bool holds : {false, true})
          offered.undecided.push_back({{fork.site, holds}});
      }
  }
}

void explore(const BuildContext &context, Path topFile,
             llvm::function_ref<std::unique_ptr<Evaluator>(const Evaluator::Setup &)> makeEvaluator, Reading &reading) {

  std::unordered_set<std::string> seen;
  size_t steps = 0;
  bool isRefusedByDefault = false;

  const bool isComplete = exploreConfigurations(context, [&](const Configuration &configuration) {
    const std::unique_ptr<Evaluator> evaluator = makeEvaluator({context, topFile, configuration});
    evaluator->run();
    evaluator->doubtAlternatives();

    const Condition condition = configuration.spelledOut(context.files);
    reading.filesRead[topFile].merge(evaluator->reading.filesRead[topFile]);
    if (condition.isDefault()) {
      isRefusedByDefault = evaluator->isRefused;
      llvm::append_range(reading.gaps, evaluator->reading.gaps);
    }

    Branches branches = condition.speculative ? Branches() : std::move(evaluator->offered);
    branches.isLast = (steps += evaluator->steps) > Evaluator::kMostSteps;
    if (evaluator->isRefused && !isRefusedByDefault)
      return branches;
    for (Command &command : evaluator->reading.commands) {
      command.condition = condition;
      if (runsNvcc(command.words))
        branches.nvccCommands.insert(Span::whole(topFile));
      if (seen.insert(identityOf(command)).second)
        reading.commands.push_back(std::move(command));
    }
    return branches;
  });
  if (!isComplete)
    reading.gaps.push_back({Span::whole(topFile), "this file has too many switches to try them all"});
}

} // namespace culift::python
