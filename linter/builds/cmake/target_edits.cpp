#include "builds/cmake/target_edits.h"

#include "builds/cmake/read_cmake.h"
#include "builds/cmake/text_syntax.h"
#include "builds/edit/build_editor.h"
#include "builds/edit/command_edits.h"
#include "builds/edit/statement_edits.h"
#include "builds/systems.h"
#include "model/cmake_facts.h"
#include "model/error.h"
#include "program/device_links.h"
#include "text/matches.h"
#include "text/shell_quoting.h"

namespace culift {
namespace {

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

/// Whether the target's list file, or the top one, has a call of `command` that starts with `argument`.
bool hasCall(const Files &files, const Step &step, std::string_view command, llvm::StringRef argument) {
  return llvm::any_of(std::array{step.command.buildFile, step.command.cmakeTarget->declaration.file}, [&](Path file) {
    return llvm::any_of(cmake::invocationsIn(files, file), [&](const cmake::Invocation &each) {
      return each.name == command && !each.arguments.empty() &&
             argument.equals_insensitive(each.arguments[0].text.str());
    });
  });
}

/// Each of CMake's three ways to find the toolkit sets a variable of its own.
std::string_view includeVariableFor(const Files &files, const Step &step) {
  const CMakeTarget &target = *step.command.cmakeTarget;
  if (hasCall(files, step, "find_package", "CUDAToolkit") ||
      llvm::any_of(target.linkItems, [](const TracedText &item) { return item.str().starts_with("CUDA::"); }))
    return "CUDAToolkit_INCLUDE_DIRS";
  return target.usesFindCuda || hasCall(files, step, "find_package", "CUDA") ? "CUDA_TOOLKIT_INCLUDE"
                                                                             : "CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES";
}

/// Adds `command(TARGET arguments)` below the declaration of the step's target.
std::optional<Edit> addTargetCall(const Files &files, const Step &step, std::string_view command,
                                  std::string_view arguments) {
  const CMakeTarget &target = *step.command.cmakeTarget;
  const std::optional<BuildText> text = BuildText::at(files, step, target.declaration);
  if (!text)
    return std::nullopt;
  return addLineAfter(*text, target.declaration,
                      fmt::format("{}({} {})", command, files.text(target.nameArgument), arguments));
}

/// The commands of add_custom_command have no target, and are edited as written.
class TargetEditor : public BuildEditor {
public:
  std::optional<Edits> turnRdcOn(const Files &files, const Step &step) const override {
    return step.command.cmakeTarget ? asEdits(switchPropertyOn(files, step, "CUDA_SEPARABLE_COMPILATION"))
                                    : BuildEditor::turnRdcOn(files, step);
  }

  std::optional<llvm::Expected<Edits>> declareDeviceLink(const Files &files, const Link &link,
                                                         LinkItems objects) const override {
    if (!link.step->command.cmakeTarget)
      return std::nullopt;
    if (std::optional<Edits> edits = deviceLinkInCMake(files, link, objects))
      return std::move(*edits);
    return failure("CMake would not device-link the objects of '{}', since a custom command makes them", nameOf(link));
  }

  std::optional<Edit> addNvccOption(const Files &files, const Step &step, const std::string &option) const override {
    const auto &target = step.command.cmakeTarget;
    if (!target)
      return BuildEditor::addNvccOption(files, step, option);
    if (!target->usesFindCuda)
      return addTargetCall(files, step, "target_compile_options",
                           fmt::format("PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:{}>", option));
    const std::optional<BuildText> text = BuildText::at(files, step, target->declaration);
    if (!text)
      return std::nullopt;
    return addLineBefore(*text, target->declaration, fmt::format("list(APPEND CUDA_NVCC_FLAGS {})", option));
  }

  std::optional<std::string> optionFrom(const Files &, const Step &step, int major,
                                        const std::string &option) const override {
    if (!step.command.cmakeTarget || step.command.cmakeTarget->usesFindCuda)
      return std::nullopt;
    return fmt::format("$<$<VERSION_GREATER_EQUAL:${{CMAKE_CUDA_COMPILER_VERSION}},{}>:{}>", major, option);
  }

  std::optional<Edit> addLibrary(const Files &files, const Step &step, const std::string &name) const override {
    if (!step.command.cmakeTarget)
      return BuildEditor::addLibrary(files, step, name);
    if (!step.command.cmakeTarget->usesFindCuda)
      return std::nullopt;
    // FindCUDA has linked the target already, and CMake refuses to mix calls with and without a keyword.
    const bool hasKeyword = hasCall(files, step, "set", "CUDA_LINK_LIBRARIES_KEYWORD");
    return addTargetCall(
        files, step, "target_link_libraries",
        fmt::format("{}${{CUDA_{}_LIBRARY}}", hasKeyword ? "${CUDA_LINK_LIBRARIES_KEYWORD} " : "", name));
  }

  std::optional<Edit> addSubfolder(const Files &files, const Step &step, const SearchFolder &folder,
                                   std::string_view name) const override {
    if (std::optional<Edit> edit = BuildEditor::addSubfolder(files, step, folder, name);
        edit || !step.command.cmakeTarget)
      return edit;
    const Span last = folder.text.pieces().back().origin;
    if (const auto text = BuildText::at(files, step, last);
        text && cmake::commandAt(*text, last).ends_with("include_directories"))
      for (const cmake::Argument &argument : cmake::invocationAt(*text, last)->arguments)
        if (argument.span.contains(last))
          return repeatWithSubfolder(*text, argument.span, name);
    return addTargetCall(files, step, "target_include_directories",
                         fmt::format("SYSTEM PRIVATE ${{{}}}/{}", includeVariableFor(files, step), name));
  }

  std::string spellSettings(const Condition &condition) const override {
    std::string words;
    for (const Setting &setting : condition.settings)
      if (setting.kind == Setting::Kind::Preset)
        words += " --preset " + shellQuoted(setting.name);
      else if (setting.kind == Setting::Kind::Variable)
        words += " -D" + shellQuoted(setting.name + "=" + setting.value.value_or("..."));
    return words;
  }

  std::string buildCommand(const Condition &condition, unsigned jobs) const override {
    return fmt::format("cmake -S . -B build{} && cmake --build build -j {}", spellSettings(condition), jobs);
  }
};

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

const BuildEditor &cmakeEditor() {
  static const TargetEditor editor;
  return editor;
}

} // namespace culift
