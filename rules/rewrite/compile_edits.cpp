#include "rules/rewrite/compile_edits.h"

#include "model/cmake_facts.h"
#include "rules/rewrite/command_edits.h"
#include "rules/rewrite/script_rdc.h"
#include "rules/rewrite/statement_edits.h"
#include "rules/rewrite/written_command.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

std::optional<Edit> enableRdcInStudio(const Files &files, const Step &step) {
  if (const Option *rdc = step.option("relocatable-device-code")) {
    const bool isPlain = llvm::StringRef(files.text(rdc->value.origin())).equals_insensitive("false");
    return isPlain ? std::optional(Edit{rdc->value.origin(), "true"}) : std::nullopt;
  }
  if (step.codeRequests.empty() || !step.codeRequests.front().arch)
    return std::nullopt;
  const Span beside = step.codeRequests.front().arch->digits.origin();
  const std::optional<BuildText> text = BuildText::at(files, step, beside);
  if (!text || !text->of(text->contextAt(beside.offset).statement).starts_with("<CodeGeneration>"))
    return std::nullopt;
  return addLineAfter(*text, beside, "<GenerateRelocatableDeviceCode>true</GenerateRelocatableDeviceCode>");
}

std::optional<Edit> enableRdcInCommand(const Files &files, const Step &step) {
  const std::optional<WrittenCommand> command = WrittenCommand::of(files, step);
  if (!command)
    return std::nullopt;
  const Option *compile = step.option("compile");
  const auto word = compile ? command->wordOf(step.command.words[compile->firstWord]) : std::nullopt;
  if (word && (files.text(*word) == "-c" || files.text(*word) == "--compile"))
    return Edit{*word, files.text(*word) == "-c" ? "-dc" : "--device-c"};
  return command->addOptions("-rdc=true");
}

/// Whether a value stands in the call that sets the property, or in a variable that is named for it. Any other variable
/// may decide more than the property.
bool isMeantFor(const Files &files, const Step &step, const TracedText &value, const std::string &property) {
  const std::optional<BuildText> text = BuildText::at(files, step, value.origin());
  if (!text)
    return false;
  const Span statement = text->contextAt(value.origin().offset).statement;
  return matches(property + "|RDC|SEPARA|RELOCAT", llvm::StringRef(text->of(statement)).upper());
}

/// FindCUDA reads a variable, which later targets must not see.
Edit setVariableFor(const BuildText &text, Span declaration, const std::string &variable) {
  Edit before = addLineBefore(text, declaration, fmt::format("set({} ON)", variable));
  if (!matches("cuda_add_(exe|lib)|cuda_compile|add_subdirectory",
               llvm::StringRef(text.all()).substr(declaration.end()).lower()))
    return before;
  const Edit after = addLineAfter(text, declaration, fmt::format("unset({})", variable));
  const Span lines = before.span.through(after.span);
  return {lines, before.text + std::string(text.of(lines)) + after.text};
}

} // namespace

std::optional<Edit> switchPropertyOn(const Files &files, const Step &step, const std::string &property) {
  const CMakeTarget &target = *step.command.cmakeTarget;
  if (const auto found = target.properties.find(property); found != target.properties.end() && !found->second.empty())
    return isMeantFor(files, step, found->second, property) ? replaceValue(files, step, found->second, "ON")
                                                            : std::nullopt;
  const std::optional<BuildText> text = BuildText::at(files, step, target.declaration);
  if (!text)
    return std::nullopt;
  if (target.usesFindCuda)
    return setVariableFor(*text, target.declaration, property);
  return addLineAfter(
      *text, target.declaration,
      fmt::format("set_target_properties({} PROPERTIES {} ON)", files.text(target.nameArgument), property));
}

std::optional<Edits> deviceLinkInCMake(const Files &files, const Link &link, std::span<const LinkItem *const> objects) {
  bool takesObjectLibrary = false;
  for (const LinkItem *object : objects) {
    const auto &target = object->madeBy->command.cmakeTarget;
    if (!target)
      return std::nullopt;
    takesObjectLibrary |= target->properties.at("TYPE").str() == "OBJECT_LIBRARY";
  }
  // A static library hands its need for a device link on to its users, but an object library does not.
  if (!takesObjectLibrary ||
      llvm::is_contained(llvm::map_range(link.items, std::mem_fn(&LinkItem::kind)), LinkItem::Kind::DeviceLinkObject))
    return Edits();
  const std::optional<Edit> edit = switchPropertyOn(files, *link.step, "CUDA_SEPARABLE_COMPILATION");
  return edit ? std::optional(Edits{*edit}) : std::nullopt;
}

std::optional<Edit> enableRdc(const Files &files, const Step &step) {
  if (const Option *rdc = step.option("relocatable-device-code"); rdc && !step.rdc && rdc->value.verbatimOrigin())
    return replaceValue(files, step, rdc->value, "true");
  if (step.command.cmakeTarget)
    return switchPropertyOn(files, step, "CUDA_SEPARABLE_COMPILATION");
  if (step.command.system == BuildSystem::VisualStudio)
    return enableRdcInStudio(files, step);
  if (step.option("relocatable-device-code"))
    return std::nullopt;
  if (const Option *whole = step.option("device-w"))
    return replaceValue(files, step, step.command.words[whole->firstWord], "-dc");
  if (std::optional<Edit> edit = enableRdcInCommand(files, step))
    return edit;
  // There a list of flags may serve other targets, whose links would not change with it.
  return ScriptRdc::serves(step) ? std::nullopt : addNvccOption(files, step, "-rdc=true");
}

bool sharesRdcEdit(const Step &model, const Edit &edit, const Step &step) {
  return step.command.origin == model.command.origin || llvm::any_of(step.command.words, [&](const TracedText &word) {
           return llvm::any_of(word.pieces(),
                               [&](const TracedText::Piece &piece) { return piece.origin.contains(edit.span); });
         });
}

std::optional<Edit> addNvccOption(const Files &files, const Step &step, const std::string &option) {
  if (const auto &target = step.command.cmakeTarget) {
    const std::optional<BuildText> text = BuildText::at(files, step, target->declaration);
    if (!text)
      return std::nullopt;
    if (target->usesFindCuda)
      return addLineBefore(*text, target->declaration, fmt::format("list(APPEND CUDA_NVCC_FLAGS {})", option));
    return addLineAfter(*text, target->declaration,
                        fmt::format("target_compile_options({} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:{}>)",
                                    files.text(target->nameArgument), option));
  }
  if (const std::optional<WrittenCommand> command = WrittenCommand::of(files, step))
    return command->addOptions(option);
  // Beside an architecture, since that list can be meant for no other compiler.
  if (!step.codeRequests.empty())
    return addAfterOption(files, step, step.codeRequests.back().options.back(), {option});
  if (step.command.system != BuildSystem::SetupPy && step.command.system != BuildSystem::Meson)
    return std::nullopt;
  for (const Option &each : llvm::reverse(step.options))
    if (std::optional<Edit> edit = addAfterOption(files, step, each, {option}))
      return edit;
  return std::nullopt;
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
  return Fix{Safety::Unsafe, "pass -x cu, assuming that every source of this command compiles as CUDA C++", {*edit}};
}

} // namespace culift
