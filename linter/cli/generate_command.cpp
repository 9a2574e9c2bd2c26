

#include "cli/choices.h"
#include "cli/command_line.h"
#include "cli/completions.h"
#include "cli/manual.h"
#include "model/error.h"

#include <llvm/ADT/StringSwitch.h>

namespace culift {
namespace {

llvm::Expected<Outcome> generate(const std::string &kind) {
  const auto write = llvm::StringSwitch<decltype(&writeManPage)>(kind)
                         .Case("man", writeManPage)
                         .Case("bash", writeBashCompletions)
                         .Case("zsh", writeZshCompletions)
                         .Case("fish", writeFishCompletions)
                         .Default(nullptr);
  if (!write)
    return failure("cannot generate '{}'{}", kind, remedyFor(kind, generatedKinds()));
  write(llvm::outs(), allCommands());
  return Outcome::Clean;
}

} // namespace

Subcommand generateCommand() {
  const auto kind = std::make_shared<std::string>();
  return {"generate",
          "Print the man page or a shell's completions",
          {{"KIND", "", "man, bash, zsh or fish", kind.get()}},
          [kind] { return generate(*kind); }};
}

} // namespace culift
