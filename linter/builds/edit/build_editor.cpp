#include "builds/edit/build_editor.h"

#include "builds/edit/command_edits.h"
#include "builds/edit/written_command.h"
#include "builds/systems.h"

#include "builds/edit/toolkit_test.h"
#include "text/matches.h"
#include <fmt/format.h>

namespace culift {

std::optional<Edit> turnRdcOnInCommand(const Files &files, const Step &step) {
  if (const Option *whole = step.option("device-w"))
    return replaceValue(files, step, step.command.words[whole->firstWord], "-dc");
  const std::optional<WrittenCommand> command = WrittenCommand::of(files, step);
  if (!command)
    return std::nullopt;
  const Option *compile = step.option("compile");
  const auto word = compile ? command->wordOf(step.command.words[compile->firstWord]) : std::nullopt;
  if (word && (files.text(*word) == "-c" || files.text(*word) == "--compile"))
    return Edit{*word, files.text(*word) == "-c" ? "-dc" : "--device-c"};
  return command->addOptions("-rdc=true");
}

std::optional<Edits> BuildEditor::enableRdc(const Files &files, const Step &step) const {
  const Option *rdc = step.option("relocatable-device-code");
  if (rdc && !step.rdc && rdc->value.verbatimOrigin())
    return asEdits(replaceValue(files, step, rdc->value, "true"));
  return turnRdcOn(files, step);
}

std::optional<Edits> BuildEditor::turnRdcOn(const Files &files, const Step &step) const {
  if (step.option("relocatable-device-code"))
    return std::nullopt;
  const std::optional<Edit> edit = turnRdcOnInCommand(files, step);
  return asEdits(edit ? edit : addNvccOption(files, step, "-rdc=true"));
}

std::optional<Edit> BuildEditor::addNvccOption(const Files &files, const Step &step, const std::string &option) const {
  if (const std::optional<WrittenCommand> command = WrittenCommand::of(files, step))
    return command->addOptions(option);
  // Beside an architecture, since that list can be meant for no other compiler.
  return step.codeRequests.empty() ? std::nullopt
                                   : addAfterOption(files, step, step.codeRequests.back().options.back(), {option});
}

std::optional<std::string> BuildEditor::optionFrom(const Files &files, const Step &step, int major,
                                                   const std::string &option) const {
  const std::optional<std::string> command = commandThatPrints(files, step, major, option, "${}");
  return command ? std::optional(fmt::format("$({})", *command)) : std::nullopt;
}

std::optional<Edit> BuildEditor::addLibrary(const Files &files, const Step &step, const std::string &name) const {
  const auto isLibraryName = [](const Input &input) { return input.kind == Input::Kind::LibraryName; };
  const bool isToolkits = name.starts_with("cuda");
  for (const Input &input : llvm::reverse(step.inputs)) {
    // A runtime given by its path means that no -L leads to the toolkit.
    const bool isRuntimeFile = isToolkits && input.file.name().starts_with("libcudart");
    if (const auto path = isRuntimeFile ? findWrittenPath(files, step, input.text) : std::nullopt) {
      const llvm::StringRef spelling = path->text.of(path->span);
      return repeatAfter(path->text, path->span,
                         fmt::format("{}lib{}.a{}", spelling.rsplit("libcudart").first.str(), name,
                                     spelling.ends_with("\"") ? "\"" : ""));
    }
    if (!isLibraryName(input))
      break;
    const Option *option = optionAt(step, input.word);
    if (option && (!isToolkits || input.text.str().starts_with("cudart")))
      if (std::optional<Edit> edit = addAfterOption(files, step, *option, {"-l" + name}))
        return edit;
  }
  const std::optional<WrittenCommand> command = WrittenCommand::of(files, step);
  return command ? std::optional(command->append("-l" + name)) : std::nullopt;
}

std::optional<Edit> BuildEditor::addSubfolder(const Files &files, const Step &step, const SearchFolder &folder,
                                              std::string_view name) const {
  for (const Option &option : step.options)
    if (option.value.str() == folder.text.str())
      if (const auto written = findWritten(files, step, option);
          written && !matches("^-I[,%]", written->text.of(written->span)))
        return repeatWithSubfolder(written->text, written->span, name);
  return std::nullopt;
}

const BuildEditor &plainEditor() {
  static const BuildEditor editor;
  return editor;
}

const BuildEditor &editorOf(const Step &step) { return step.command.system->editor(); }

std::string whyNotEditable(const Step &step, std::string_view otherwise) {
  if (step.command.system->name == "unread")
    return fmt::format("culift does not know the language of {}", step.command.buildFile.name());
  return step.command.system->isGenerated()
             ? fmt::format("{} is generated, so it is never edited", step.command.buildFile.name())
             : std::string(otherwise);
}

} // namespace culift
