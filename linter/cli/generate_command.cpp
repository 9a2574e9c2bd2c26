

#include "builds/systems.h"
#include "cli/choices.h"
#include "cli/command_line.h"
#include "cli/completions.h"
#include "cli/manual.h"
#include "model/error.h"

#include <llvm/ADT/StringSwitch.h>

namespace culift {
namespace {

/// The files whose change can change a finding, as the verbose expression that pre-commit takes.
void writeHookPattern(llvm::raw_ostream &out, const std::vector<Subcommand> & /*commands*/) {
  out << "(?ix)(^|/)(\n"
      << R"(  [^/]*\.(cu|cuh|c|cc|cp|cpp|cxx|c\+\+|h|hh|hpp|hxx|h\+\+|inl|ipp|tpp|tcc|inc|cui|ptx|in))" << '\n'
      << R"(  | [^/]*\.(o|a|so(\.[0-9.]+)?|cubin|fatbin) | \.culift\.yaml)" << '\n';
  for (const BuildSystem &system : buildSystems()) {
    out << ' ';
    for (const std::string_view pattern :
         llvm::concat<const std::string_view>(system.topFiles, system.parts, system.consulted)) {
      out << " | ";
      for (const char letter : pattern)
        out << (letter == '*' ? "[^/]*" : letter == '.' ? "\\." : std::string(1, letter));
    }
    out << '\n';
  }
  out << ")$\n";
}

llvm::Expected<Outcome> generate(const std::string &kind) {
  const auto write = llvm::StringSwitch<decltype(&writeManPage)>(kind)
                         .Case("man", writeManPage)
                         .Case("bash", writeBashCompletions)
                         .Case("zsh", writeZshCompletions)
                         .Case("fish", writeFishCompletions)
                         .Case("hook-files", writeHookPattern)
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
          "Print the man page, a shell's completions or the hook's file pattern",
          {{"KIND", "", "man, bash, zsh, fish or hook-files", kind.get()}},
          [kind] { return generate(*kind); }};
}

} // namespace culift
