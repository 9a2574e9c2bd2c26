#include "build/cmake/language/switches.h"
#include "build/python/evaluator.h"

#include <unordered_set>

namespace culift::python {

namespace {

constexpr size_t kMostRuns = 100;
constexpr size_t kMostChoicesAtOnce = 3;

struct Run {
  Choices choices;
  Choices offeredBefore; ///< By the run that led to this one.
};

Condition conditionOf(const Choices &choices, const Files &files) {
  Condition condition;
  for (const Choice &choice : choices) {
    condition.when += condition.when.empty() ? "" : " ";
    condition.speculative = condition.speculative || choice.setting.empty();
    if (choice.setting.empty())
      condition.when += join(splitAt(TracedText(files.text(choice.condition)))).str() + " is " + choice.value;
    else
      condition.when += choice.setting + (choice.value.empty() ? "" : "=") + choice.value;
  }
  return condition;
}

} // namespace

void explore(const BuildContext &context, Path topFile,
             llvm::function_ref<std::unique_ptr<Evaluator>(const Evaluator::Setup &)> makeEvaluator, Reading &reading) {
  Scripts scripts;
  std::deque<Run> pending(1);
  std::set<Choices> tried;
  std::unordered_set<std::string> seen;
  bool isRefusedByDefault = false;
  for (size_t steps = 0, count = 0; !pending.empty() && steps < Evaluator::kMostSteps && count < kMostRuns; ++count) {
    const Run run = std::move(pending.front());
    pending.pop_front();
    const std::unique_ptr<Evaluator> evaluator = makeEvaluator({context, scripts, topFile, run.choices});
    evaluator->run();
    steps += evaluator->steps;
    reading.filesRead[topFile].merge(evaluator->reading.filesRead[topFile]);
    if (count == 0) {
      isRefusedByDefault = evaluator->isRefused;
      llvm::append_range(reading.gaps, evaluator->reading.gaps);
    }
    const Condition condition = conditionOf(run.choices, context.files);
    for (Command &command : evaluator->reading.commands) {
      command.condition = condition;
      if ((isRefusedByDefault || !evaluator->isRefused) && seen.insert(identityOf(command)).second)
        reading.commands.push_back(std::move(command));
    }
    if (condition.speculative || run.choices.size() == kMostChoicesAtOnce)
      continue;
    for (const Choice &next : evaluator->offered) {
      Choices choices = run.choices;
      const bool isNew =
          !run.offeredBefore.contains(next) && std::ranges::count(choices, next.setting, &Choice::setting) == 0;
      choices.insert(next);
      if (!isNew || cmake::namesOtherVendor(next.setting) || cmake::namesOtherVendor(next.value) ||
          !tried.insert(choices).second)
        continue;
      // Real settings go first, so that what they reach is not taken for a guess.
      const auto firstGuess =
          llvm::find_if(pending, [](const Run &each) { return each.choices.begin()->setting.empty(); });
      pending.insert(next.setting.empty() ? pending.end() : firstGuess, {std::move(choices), evaluator->offered});
    }
  }
}

} // namespace culift::python
