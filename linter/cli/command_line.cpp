#include "cli/command_line.h"

#include "cli/choices.h"
#include "cli/manual.h"
#include "model/error.h"
#include "model/product.h"
#include "text/suggestion.h"

#include <CLI/CLI.hpp>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

namespace culift {
namespace {

void declare(CLI::App &parser, const Subcommand &command, const Flag &flag) {
  const std::string names(flag.names);
  // An unset shell variable must not turn `--to "$X"` into the default, or `--to $X` swallow the next option.
  const auto isGiven = [&command](const std::string &value) -> std::string {
    if (value.starts_with('-') && llvm::is_contained(llvm::map_range(command.flags, std::mem_fn(&Flag::names)), value))
      return fmt::format("a value is needed before '{}'", value);
    return value.empty() ? "the value is empty" : "";
  };
  if (bool *const *on = std::get_if<bool *>(&flag.value))
    parser.add_flag(names, **on);
  else if (std::string *const *one = std::get_if<std::string *>(&flag.value))
    parser.add_option(names, **one)->take_last()->check(isGiven);
  else
    parser.add_option(names, *std::get<std::vector<std::string> *>(flag.value))
        ->allow_extra_args(false)
        ->check(isGiven);
}

llvm::Error unknownOption(const Subcommand &command, llvm::StringRef word) {
  std::vector<std::string_view> known;
  for (const Flag &flag : command.flags)
    llvm::copy_if(namesOf(flag), std::back_inserter(known),
                  [](llvm::StringRef name) { return name.starts_with("--"); });
  const std::string_view name = word.split('=').first;
  // Of equally near names, one of the same length is the likeliest: two letters were swapped.
  std::ranges::stable_partition(known, [&](std::string_view each) { return each.size() == name.size(); });
  const std::string suggestion = name.size() > 2 ? didYouMean(name, known) : "";
  return failure("'{}' has no option '{}'{}", command.name, name,
                 suggestion.empty() ? fmt::format("; see 'culift {} --help'", command.name) : suggestion);
}

/// Takes what CLI11 left over, so that a file's name is never read as a list and a wrong option gets a suggestion.
llvm::Error takeOperands(const Subcommand &command, const std::vector<std::string> &words) {
  const auto operand = llvm::find_if_not(command.flags, isOption);
  bool optionsEnded = false;
  for (const std::string &word : words) {
    if (!optionsEnded && word == "--") {
      optionsEnded = true;
      continue;
    }
    if (!optionsEnded && word.starts_with('-') && word != "-")
      return unknownOption(command, word);
    if (operand == command.flags.end())
      return failure("'{}' takes no argument, but got '{}'", command.name, word);
    if (std::vector<std::string> *const *many = std::get_if<std::vector<std::string> *>(&operand->value))
      (*many)->push_back(word);
    else if (!std::exchange(*std::get<std::string *>(operand->value), word).empty())
      return failure("'{}' takes one argument, but also got '{}'", command.name, word);
  }
  return llvm::Error::success();
}

/// Last first, as CLI11 takes them. A hook passes file names with no "--" before them, so "-Dump.cu" gets a "./".
std::vector<std::string> wordsToParse(int argc, const char *const *argv) {
  std::vector<std::string> words;
  for (const llvm::StringRef word : llvm::reverse(llvm::ArrayRef(argv + 1, argv + argc))) {
    const bool looksLikeOption = word.starts_with('-') && word.find_first_of("./") != llvm::StringRef::npos;
    words.push_back((looksLikeOption && llvm::sys::fs::exists(word) ? "./" : "") + word.str());
  }
  return words;
}

llvm::Expected<Outcome> runSubcommand(const Subcommand &command, int argc, const char *const *argv) {
  CLI::App parser;
  parser.allow_extras();
  for (const Flag &flag : llvm::make_filter_range(command.flags, isOption))
    declare(parser, command, flag);
  try {
    parser.parse(wordsToParse(argc, argv));
  } catch (const CLI::CallForHelp &) {
    writeHelp(llvm::outs(), command);
    return Outcome::Clean;
  } catch (const CLI::ArgumentMismatch &) {
    return failure("{} needs a value", argv[argc - 1]);
  } catch (const CLI::ParseError &error) {
    return failure("{}", error.what());
  }
  if (llvm::Error error = takeOperands(command, parser.remaining()))
    return error;
  return command.run();
}

} // namespace

std::vector<Subcommand> allCommands() {
  return {initCommand(),    checkCommand(),  fixCommand(),     validateCommand(),
          inspectCommand(), doctorCommand(), explainCommand(), generateCommand()};
}

llvm::Expected<Outcome> runCommandLine(int argc, const char *const *argv, const std::vector<Subcommand> &commands) {
  if (argc < 2) {
    writeHelp(llvm::errs(), commands);
    return failure("a command is needed");
  }
  const bool isHelpCommand = argv[1] == std::string_view("help");
  const std::string_view word = argv[isHelpCommand && argc > 2 ? 2 : 1];
  if (word == "help" || word == "-h" || word == "--help") {
    writeHelp(llvm::outs(), commands);
    return Outcome::Clean;
  }
  if (word == "--version") {
    llvm::outs() << "culift " << productVersion() << '\n';
    return Outcome::Clean;
  }
  const auto command = std::ranges::find(commands, word, &Subcommand::name);
  if (command == commands.end()) {
    if (word.starts_with('-'))
      return failure("a command comes before '{}'; see 'culift --help'", word);
    return failure("there is no command '{}'{}", word, remedyFor(word, namesOf(commands)));
  }
  if (!isHelpCommand)
    return runSubcommand(*command, argc - 1, argv + 1);
  writeHelp(llvm::outs(), *command);
  return Outcome::Clean;
}

} // namespace culift
