#include "builds/edit/written_command.h"

#include "builds/edit/command_edits.h"
#include "builds/edit/statement_edits.h"
#include "program/gpu_code.h"
#include "text/matches.h"

#include <set>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

/// "NAME" for $(NAME), ${NAME} or $NAME, quoted or not.
std::string variableIn(std::string_view word) {
  std::vector<std::string> groups;
  return matches(R"(^"?\$[({]?([A-Za-z_][A-Za-z0-9_]*)(\[@])?[)}]?"?$)", word, &groups) ? groups[1] : "";
}

/// The global variable in whose assignment `place` lies.
std::string variableAssignedAt(const Files &files, const Step &step, Span place) {
  const std::optional<BuildText> text = BuildText::at(files, step, place);
  std::vector<std::string> groups;
  return text && matches("^((override|export)[ \t]+)*([A-Za-z_][A-Za-z0-9_]*)[ \t]*[:+?]*=",
                         text->of(text->contextAt(place.offset).statement), &groups)
             ? groups[3]
             : "";
}

/// As in `a.o: SM = 80`, which another target does not see.
bool hasTargetSpecificPart(const Files &files, const Step &step, const TracedText &value) {
  return llvm::any_of(value.pieces(), [&](const TracedText::Piece &piece) {
    const std::optional<BuildText> text = BuildText::at(files, step, piece.origin);
    return text && text->syntax().isTargetSpecific(*text, piece.origin);
  });
}

/// Whether it holds an automatic variable, or an argument of a macro or function.
bool dependsOnTarget(std::string_view written) { return matches(R"(\$[({]?[*@<0-9])", written); }

bool namesFlags(std::string_view word) {
  return matches("FLAG|ARCH|GENCODE|OPT", llvm::StringRef(variableIn(word)).upper());
}

/// The simple commands of a line, without their redirections.
std::vector<std::vector<Span>> splitCommands(const BuildText &text, Span line) {
  std::vector<std::vector<Span>> commands(1);
  bool isRedirected = false;
  for (const Span word : text.wordsIn(line)) {
    const std::string_view spelling = text.of(word);
    if (spelling == ";" || spelling == "|" || (spelling == "&" && text[word.offset - 1] != '>')) {
      isRedirected = false;
      commands.emplace_back();
    } else if (isRedirected |= spelling == ">" || spelling == "<" || text[word.end()] == '>'; !isRedirected) {
      commands.back().push_back(word);
    }
  }
  std::erase_if(commands, std::mem_fn(&std::vector<Span>::empty));
  return commands;
}

std::vector<Option> architectureOptionsOf(const Step &step) {
  std::vector<Option> options;
  for (const CodeRequest &request : step.codeRequests)
    llvm::append_range(options, request.options);
  return options;
}

std::string literalFlagsOf(const Step &step, std::span<const Option> options) {
  std::vector<std::string> words;
  for (const Option &option : options)
    for (size_t index = 0; index < option.wordCount && option.value.isKnown(); ++index)
      words.push_back(step.command.words[option.firstWord + index].str());
  return llvm::join(words, " ");
}

/// The variables that hold what belongs to this one compile, and so cannot be passed to another command.
std::vector<std::string> unshareableVariables(const Files &files, const Step &step, const WrittenCommand &command) {
  std::vector<std::string> names;
  for (const Option &option : step.options)
    if (const TracedText &word = step.command.words[option.firstWord];
        matches("^(x|compile|output-file|.*dependenc.*)$", option.name) && !command.wordOf(word))
      names.push_back(variableAssignedAt(files, step, word.origin()));
  return names;
}

std::optional<std::string> writtenFlagsOf(const Files &files, const Step &step, const WrittenCommand &command,
                                          std::span<const Option> options) {
  std::vector<std::string> passed;
  for (const Span word : command.arguments())
    passed.push_back(variableIn(command.text().of(word)));
  const std::vector<std::string> unshareable = unshareableVariables(files, step, command);
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> flags;
  for (const Option &option : options) {
    const TracedText &word = step.command.words[option.firstWord];
    const std::optional<WrittenOption> written = findWritten(files, step, option);
    const std::string name = variableAssignedAt(files, step, word.origin());
    const auto holder = llvm::find(passed, name);
    if (written && command.wordOf(word) && !dependsOnTarget(written->text.of(written->span))) {
      flags.insert(std::string(written->text.of(written->span)));
    } else if (!name.empty() && holder != passed.end() && !llvm::is_contained(unshareable, name)) {
      flags.insert(std::string(command.text().of(command.arguments()[holder - passed.begin()])));
    } else if (unshareable.empty() && written && !command.wordOf(word)) {
      // It comes through other variables: pass on all that look like flags.
      for (const Span each : command.arguments())
        if (namesFlags(command.text().of(each)))
          flags.insert(std::string(command.text().of(each)));
    } else {
      return std::nullopt;
    }
  }
  return flags.empty() ? std::nullopt : std::optional(llvm::join(flags, " "));
}

/// The model's command, if `place` sees the same variables.
std::optional<WrittenCommand> commandToCopy(const Files &files, const Step &model, const Step &place) {
  const bool seesSameVariables = model.command.system == place.command.system &&
                                 model.command.buildFile == place.command.buildFile &&
                                 model.command.directory == place.command.directory;
  return seesSameVariables ? WrittenCommand::of(files, model) : std::nullopt;
}

std::string spellOptionsLike(const Files &files, const Step &model, const Step &place,
                             std::span<const Option> options) {
  const std::optional<WrittenCommand> command = commandToCopy(files, model, place);
  const auto isSetForTarget = [&](const Option &option) { return hasTargetSpecificPart(files, model, option.value); };
  if (!command || llvm::any_of(options, isSetForTarget))
    return literalFlagsOf(model, options);
  return writtenFlagsOf(files, model, *command, options).value_or(literalFlagsOf(model, options));
}

} // namespace

std::optional<WrittenCommand> WrittenCommand::of(const Files &files, const Step &step) {
  Span line = step.command.origin;
  const std::optional<BuildText> text = BuildText::at(files, step, line);
  if (!text || !text->syntax().spellsOut(step.command))
    return std::nullopt;
  line = text->between(std::min<size_t>(text->skipSpace(line.offset, "@-+"), line.end()), line.end());
  std::vector<std::vector<Span>> commands = splitCommands(*text, line);
  if (commands.size() > 1)
    std::erase_if(commands, [&](const std::vector<Span> &words) {
      return llvm::none_of(step.command.words, [&](const TracedText &word) {
        return words.front().through(words.back()).contains(anchorOf(word));
      });
    });
  // One word may stand for a whole command, as a canned recipe does; nothing can be put inside it.
  if (commands.size() != 1 || commands.front().size() < 2)
    return std::nullopt;
  return WrittenCommand(step, *text, std::move(commands.front()));
}

WrittenCommand::WrittenCommand(const Step &step, BuildText text, std::vector<Span> words)
    : step_(&step), text_(text), words_(std::move(words)) {
  const TracedText &program = step.command.words[step.programWord];
  const Span name = program.pieces().back().origin;
  const std::string holder = variableAssignedAt(text.files(), step, name);
  auto found = llvm::find_if(words_, [&](Span word) {
    return word.contains(name) || (!holder.empty() && variableIn(text_.of(word)) == holder);
  });
  if (found == words_.end())
    found = llvm::find_if(words_, [&](Span word) {
      return matches(R"(\$[({]?[A-Za-z_]*(CC|CXX|LD|AR|LINK[.a-z]*)[)}]?$)", text_.of(word));
    });
  program_ = found == words_.end() ? 0 : found - words_.begin();
}

bool WrittenCommand::hasWord(std::string_view word) const {
  return llvm::any_of(words_, [&](Span each) { return text_.of(each) == word; });
}

std::optional<Span> WrittenCommand::wordOf(const TracedText &word) const {
  const auto found = llvm::find_if(words_, [&](Span each) { return each.contains(anchorOf(word)); });
  return found == words_.end() ? std::nullopt : std::optional(*found);
}

Edit WrittenCommand::addOptions(std::string_view options) const {
  Span last = program();
  for (const Span word : arguments()) {
    const std::string_view spelling = text_.of(word);
    if (!namesFlags(spelling) && !matches("^-(O[0-9]|[gG]|-?[a-z-]+=.*)$", spelling))
      break;
    last = word;
  }
  return {last.atEnd(), fmt::format(" {}", options)};
}

Edit WrittenCommand::addObjects(std::string_view objects) const {
  const std::vector<Input> &inputs = step_->inputs;
  const auto isObject = [](const Input &input) { return input.kind == Input::Kind::Object; };
  // Where a library is passed among the prerequisites or before an object, only the front is sure to come first.
  const bool objectsComeFirst = std::ranges::is_partitioned(inputs, isObject);
  Span last = program();
  for (const Span word : arguments()) {
    const std::string_view spelling = text_.of(word);
    const bool isPrerequisites =
        spelling == "$^" &&
        llvm::all_of(step_->command.makeRule ? step_->command.makeRule->prerequisites : std::vector<TracedText>(),
                     [](const TracedText &each) { return each.str().ends_with(".o"); });
    const bool isObjects =
        matches("OBJ", llvm::StringRef(variableIn(spelling)).upper()) ||
        llvm::any_of(inputs, [&](const Input &input) { return isObject(input) && wordOf(input.text) == word; });
    const bool isOutput = text_.all().substr(0, text_.skipSpaceBack(word.offset)).ends_with(" -o");
    if (objectsComeFirst && !isOutput && (isPrerequisites || isObjects || spelling == "$<"))
      last = word;
  }
  return {last.atEnd(), fmt::format(" {}", objects)};
}

Edit WrittenCommand::append(std::string_view words) const { return {words_.back().atEnd(), fmt::format(" {}", words)}; }

Edit WrittenCommand::precedeWith(std::string_view command) const {
  const Span statement = text_.contextAt(words_.front().offset).statement;
  const std::string_view prefix = text_.of(text_.between(statement.offset, words_.front().offset));
  if (prefix.find_first_not_of("@-+ ") != std::string_view::npos)
    return {program().atStart(), fmt::format("{} && ", command)};
  return addLineBefore(text_, statement,
                       fmt::format("{}{}", prefix.find('@') == std::string_view::npos ? "" : "@", command));
}

std::string spellArchitecturesLike(const Files &files, const Step &model, const Step &place) {
  return spellOptionsLike(files, model, place, architectureOptionsOf(model));
}

std::string spellNvccLike(const Files &files, const Step &model, const Step &place) {
  std::vector<Option> options = architectureOptionsOf(model);
  for (const std::string_view name : {"compiler-bindir", "allow-unsupported-compiler"})
    if (const Option *option = model.option(name))
      options.push_back(*option);
  const TracedText &word = model.command.words[model.programWord];
  std::string program = word.verbatimOrigin() ? word.str() : "nvcc";
  if (const std::optional<WrittenCommand> command = commandToCopy(files, model, place)) {
    const std::string_view written = command->text().of(command->program());
    const std::string variable = variableIn(written);
    // CC may mean nvcc in one rule only.
    if (!matches("^(CC$|CXX$|COMPILE)", variable))
      program = written;
    if (program == written && !variable.empty())
      std::erase_if(options, [&](const Option &each) {
        return variableAssignedAt(files, model, model.command.words[each.firstWord].origin()) == variable;
      });
  }
  const std::string flags = spellOptionsLike(files, model, place, options);
  return flags.empty() ? program : program + " " + flags;
}

std::optional<Fix> compileAsCuda(const Files &files, const Step &step) {
  const std::optional<WrittenCommand> command = WrittenCommand::of(files, step);
  const auto isObject = [](const Input &input) {
    return input.kind != Input::Kind::Source && input.kind != Input::Kind::LibraryName;
  };
  if (!command || llvm::any_of(step.inputs, isObject))
    return std::nullopt;
  const Option *language = step.option("x");
  const std::optional<Edit> edit =
      language ? replaceValue(files, step, language->value, "cu") : command->addOptions("-x cu");
  if (!edit)
    return std::nullopt;
  return Fix{"pass -x cu", {*edit}, {"every source of this command compiles as CUDA C++"}};
}

} // namespace culift
