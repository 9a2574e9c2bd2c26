#include "cli/command_line.h"

#include <llvm/Support/raw_ostream.h>

int main(int argc, char **argv) {
  using namespace culift;
  constexpr int kCouldNotRun = 2;
  llvm::Expected<Outcome> outcome = runCommandLine(
      argc, argv,
      {checkCommand(), fixCommand(), validateCommand(), inspectCommand(), doctorCommand(), explainCommand()});
  if (outcome)
    return static_cast<int>(*outcome);
  llvm::errs() << "culift: " << llvm::toString(outcome.takeError()) << "\n";
  return kCouldNotRun;
}
