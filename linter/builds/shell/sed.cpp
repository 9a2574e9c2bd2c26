#include "builds/shell/pattern.h"
#include "builds/shell/tools.h"

#include <llvm/ADT/StringExtras.h>

namespace culift::shell {

namespace {

/// One command with its address. Of sed's commands s, p, d, q and blocks are modelled.
struct SedCommand {
  size_t line = 0;
  bool isForLastLine = false;
  std::optional<Pattern> address;
  bool isNegated = false;
  char letter = 0;
  std::optional<Pattern> pattern;
  TracedText replacement;
  size_t which = 1;
  bool prints = false;
};

class SedParser {
public:
  SedParser(const TracedText &script, Pattern::Dialect dialect)
      : script_(script), rest_(script.str()), dialect_(dialect) {}

  std::optional<std::vector<SedCommand>> parse() {
    std::vector<SedCommand> commands;
    while (!(rest_ = rest_.ltrim("; \t\n")).empty())
      if (!readCommand(commands.emplace_back()))
        return std::nullopt;
    return commands;
  }

private:
  char take() {
    const char c = rest_.empty() ? '\0' : rest_.front();
    rest_ = rest_.substr(1);
    return c;
  }

  std::optional<TracedText> delimited(char delimiter) {
    for (size_t at = 0; at < rest_.size(); at += rest_[at] == '\\' ? 2 : 1) {
      if (rest_[at] != delimiter)
        continue;
      TracedText part = script_.substr(script_.size() - rest_.size(), at);
      rest_ = rest_.drop_front(at + 1);
      return part;
    }
    return std::nullopt;
  }

  bool readCommand(SedCommand &command) {
    if (rest_.consume_front("/")) {
      const std::optional<TracedText> text = delimited('/');
      command.address = text ? Pattern::compile(text->str(), dialect_) : std::nullopt;
      if (!command.address)
        return false;
      lastPattern_ = text->str();
    } else if (rest_.consumeInteger(10, command.line)) {
      command.isForLastLine = rest_.consume_front("$");
    }
    command.isNegated = (rest_ = rest_.ltrim()).consume_front("!");
    rest_ = rest_.ltrim();
    command.letter = take();
    return command.letter == 's' ? readSubstitution(command) : llvm::StringRef("pdq{}").contains(command.letter);
  }

  bool readSubstitution(SedCommand &command) {
    const char delimiter = take();
    const std::optional<TracedText> pattern = delimited(delimiter), replacement = delimited(delimiter);
    if (!pattern || !replacement)
      return false;
    const llvm::StringRef flags = rest_.take_while(llvm::isAlnum);
    rest_ = rest_.drop_front(flags.size());
    command.prints = flags.contains('p');
    command.which = flags.contains('g') ? 0 : 1;
    llvm::to_integer(flags.trim("pIi"), command.which, 10);
    command.replacement = *replacement;
    command.pattern =
        Pattern::compile(pattern->empty() ? lastPattern_ : pattern->str(), dialect_, flags.contains_insensitive('i'));
    return command.pattern && flags.trim("gpIi0123456789").empty();
  }

  const TracedText &script_;
  llvm::StringRef rest_;
  Pattern::Dialect dialect_;
  std::string lastPattern_;
};

/// The letter of the command that ended the cycle, or 0.
char editLine(const std::vector<SedCommand> &commands, TracedText &line, size_t number, bool isLast, Words &printed) {
  size_t skippedBlocks = 0;
  for (const SedCommand &command : commands) {
    const bool isAddressed = command.address    ? command.address->find(line).has_value()
                             : command.line > 0 ? command.line == number
                                                : isLast || !command.isForLastLine;
    if (skippedBlocks > 0 || isAddressed == command.isNegated) {
      skippedBlocks += command.letter == '{' ? 1 : 0;
      skippedBlocks -= command.letter == '}' && skippedBlocks > 0 ? 1 : 0;
      continue;
    }
    if (command.letter == 'd' || command.letter == 'q')
      return command.letter;
    std::optional<TracedText> edited =
        command.pattern ? command.pattern->replace(line, command.replacement, command.which) : std::nullopt;
    if (edited)
      line = std::move(*edited);
    if (command.letter == 'p' || (edited && command.prints))
      printed.push_back(line);
  }
  return 0;
}

} // namespace

ToolResult runSed(const ToolCall &call) {
  std::optional<ToolOptions> options = ToolOptions::parse(call.arguments, "Enre:");
  if (!options || (!options->has('e') && options->operands.empty()))
    return std::nullopt;
  const std::span<const TracedText> files = std::span(options->operands).subspan(options->has('e') ? 0 : 1);
  const TracedText script = options->has('e') ? join(options->values['e'], "\n") : options->operands[0];
  const auto dialect = options->has('E') || options->has('r') ? Pattern::Dialect::Extended : Pattern::Dialect::Basic;
  const auto commands = SedParser(script, dialect).parse();
  std::optional<Words> lines = inputLines(call, files);
  if (!commands || !lines)
    return std::nullopt;
  Words printed;
  char ending = 0;
  for (size_t index = 0; index < lines->size() && ending != 'q'; ++index) {
    ending = editLine(*commands, (*lines)[index], index + 1, index + 1 == lines->size(), printed);
    if (ending != 'd' && !options->has('n'))
      printed.push_back((*lines)[index]);
  }
  return outputLines(printed);
}

} // namespace culift::shell
