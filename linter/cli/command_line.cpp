#include "cli/command_line.h"

#include "model/error.h"
#include "model/product.h"

#include <CLI/CLI.hpp>

namespace culift {

llvm::Expected<Outcome> runCommandLine(int argc, const char *const *argv, const std::vector<Subcommand> &commands) {
  CLI::App app("Finds and fixes what a CUDA upgrade breaks.", "culift");
  app.set_version_flag("--version", fmt::format("culift {}", productVersion()));
  app.require_subcommand(1);
  for (const Subcommand &command : commands) {
    CLI::App *parser = app.add_subcommand(std::string(command.name), std::string(command.summary));
    for (const Flag &flag : command.flags) {
      const std::string names(flag.names);
      const std::string help(flag.help);
      if (bool *const *on = std::get_if<bool *>(&flag.value))
        parser->add_flag(names, **on, help);
      else if (std::string *const *one = std::get_if<std::string *>(&flag.value))
        parser->add_option(names, **one, help)->take_last()->type_name(std::string(flag.valueName));
      else
        parser->add_option(names, *std::get<std::vector<std::string> *>(flag.value), help)
            ->allow_extra_args(!names.starts_with("-"))
            ->type_name(std::string(flag.valueName));
    }
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success &request) {
    app.exit(request);
    return Outcome::Clean;
  } catch (const CLI::ParseError &error) {
    return failure("{}", error.what());
  }
  const std::string chosen = app.get_subcommands().front()->get_name();
  return std::ranges::find(commands, chosen, &Subcommand::name)->run();
}

} // namespace culift
