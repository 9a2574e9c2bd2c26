#include "builds/command/programs.h"
#include "builds/python/evaluator.h"

#include <unordered_set>

#include <llvm/ADT/STLExtras.h>

namespace culift::python {

void explore(const BuildContext &context, Path topFile,
             llvm::function_ref<std::unique_ptr<Evaluator>(const Evaluator::Setup &)> makeEvaluator, Reading &reading) {

  std::unordered_set<std::string> seen;
  size_t steps = 0;
  bool isRefusedByDefault = false;

  const bool isComplete = exploreConfigurations(context, [&](const Configuration &configuration) {
    const std::unique_ptr<Evaluator> evaluator = makeEvaluator({context, topFile, configuration});
    evaluator->run();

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
