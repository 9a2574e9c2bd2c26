#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <llvm/Support/Error.h>

namespace culift {

/// The exit status of a run that came to its end. An error stands for status 2 too.
enum class Outcome { Clean = 0, Problems = 1, Unread = 2 };

struct Flag {
  std::string_view names;     ///< "--to" or "-j,--jobs". A name without a dash takes the positional arguments.
  std::string_view valueName; ///< "X.Y"; empty for a switch.
  std::string_view help;
  std::variant<bool *, std::string *, std::vector<std::string> *> value;
};

/// A description, from which parsing, --help, the man page and completions all come.
struct Subcommand {
  std::string_view name;
  std::string_view summary;
  std::vector<Flag> flags;
  /// Owns the values that `flags` point to.
  std::function<llvm::Expected<Outcome>()> run;
};

Subcommand initCommand();
Subcommand checkCommand();
Subcommand fixCommand();
Subcommand validateCommand();
Subcommand inspectCommand();
Subcommand doctorCommand();
Subcommand explainCommand();
Subcommand generateCommand();

} // namespace culift
