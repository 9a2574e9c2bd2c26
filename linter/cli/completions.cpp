#include "cli/completions.h"

#include "cli/choices.h"
#include "cli/manual.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

/// The values to offer, between blanks. Without any, file names are offered.
std::string wordsFor(const Subcommand &command, const Flag &flag) {
  const auto joined = [](const auto &words) { return fmt::format("{}", fmt::join(words, " ")); };
  const std::string_view kind = isOption(flag) ? flag.valueName : flag.names;
  if (kind == "X.Y")
    return joined(releaseNames(/*targetsOnly=*/flag.names != "--from"));
  if (kind == "FORMAT")
    return llvm::is_contained({"check", "fix", "validate"}, command.name) ? joined(formatNames()) : "text json";
  if (kind == "LEVEL")
    return joined(failureLevels());
  if (kind == "KIND")
    return joined(generatedKinds());
  if (kind.starts_with("RULE"))
    return joined(ruleNames());
  return kind.starts_with("sm_") ? joined(gpuNames()) : "";
}

bool takesValue(const Flag &flag) { return !std::holds_alternative<bool *>(flag.value); }

/// `text` for the inside of single quotes, with a backslash before each of `special`.
std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos)
      result += '\\';
    result += letter == '\'' ? "'\\''" : std::string(1, letter);
  }
  return result;
}

void writeBashCase(llvm::raw_ostream &out, const Subcommand &command) {
  std::vector<std::string_view> options{"--help"};
  std::string operands;
  out << fmt::format("  {})\n    case $previous in\n", command.name);
  for (const Flag &flag : command.flags) {
    if (!isOption(flag)) {
      operands = wordsFor(command, flag);
      continue;
    }
    llvm::append_range(options, namesOf(flag));
    if (takesValue(flag))
      out << fmt::format("    {}) words='{}' ;;\n", fmt::join(namesOf(flag), " | "), wordsFor(command, flag));
  }
  out << fmt::format("    *) [[ $current == -* ]] && words='{}' || words='{}' ;;\n    esac\n    ;;\n",
                     fmt::join(options, " "), operands);
}

} // namespace

void writeBashCompletions(llvm::raw_ostream &out, const std::vector<Subcommand> &commands) {
  out << fmt::format(R"(_culift() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} words=
  [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  [[ $current == = ]] && current=
  ((COMP_CWORD == 1)) && words='{} --help --version'
  ((COMP_CWORD > 1)) && case ${{COMP_WORDS[1]}} in
)",
                     fmt::join(namesOf(commands), " "));
  for (const Subcommand &command : commands)
    writeBashCase(out, command);
  out << R"(  esac
  local last=${current##*,}
  mapfile -t COMPREPLY < <(compgen -P "${current%"$last"}" -W "$words" -- "$last")
}
complete -o default -F _culift culift
)";
}

void writeZshCompletions(llvm::raw_ostream &out, const std::vector<Subcommand> &commands) {
  out << "#compdef culift\n\nif ((CURRENT == 2)); then\n  local -a subcommands=(\n";
  for (const Subcommand &command : commands)
    out << fmt::format("    '{}:{}'\n", command.name, escaped(command.summary, ""));
  out << "  )\n  _describe command subcommands\n  return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in\n";
  for (const Subcommand &command : commands) {
    out << command.name << ")\n  _arguments '--help[Show the options]'";
    for (const Flag &flag : command.flags) {
      const std::string words = wordsFor(command, flag);
      const std::string value = takesValue(flag) ? ":value:" + (words.empty() ? "_files" : "(" + words + ")") : "";
      for (const std::string_view name : namesOf(flag))
        out << " \\\n    '*" << (isOption(flag) ? fmt::format("{}[{}]", name, escaped(flag.help, "[]\\")) : "") << value
            << "'";
    }
    out << "\n  ;;\n";
  }
  out << "esac\n";
}

void writeFishCompletions(llvm::raw_ostream &out, const std::vector<Subcommand> &commands) {
  for (const Subcommand &command : commands) {
    out << fmt::format("complete -c culift -n __fish_use_subcommand -f -a {} -d '{}'\n", command.name,
                       escaped(command.summary, "\\"));
    for (const Flag &flag : command.flags) {
      const std::string words = wordsFor(command, flag);
      if (!isOption(flag) && words.empty())
        continue;
      out << "complete -c culift -n '__fish_seen_subcommand_from " << command.name << "'";
      if (isOption(flag)) {
        for (const llvm::StringRef name : namesOf(flag))
          out << (name.starts_with("--") ? " -l " : " -s ") << name.ltrim('-');
        out << (takesValue(flag) ? " -r" : "") << " -d '" << escaped(flag.help, "\\") << "'";
      }
      out << (words.empty() ? "" : " -f -a '" + words + "'") << '\n';
    }
  }
}

} // namespace culift
