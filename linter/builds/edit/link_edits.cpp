#include "builds/edit/link_edits.h"
#include "builds/edit/build_editor.h"

#include "builds/edit/command_edits.h"
#include "builds/edit/statement_edits.h"
#include "builds/edit/written_command.h"
#include "model/cmake_facts.h"
#include "program/device_symbols.h"
#include "text/lines.h"
#include "text/matches.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

bool isPrerequisite(const Step &step, std::string_view name) {
  const auto isIt = [&](const TracedText &each) {
    return step.command.directory / each.str() == step.command.directory / name;
  };
  return step.command.makeRule && llvm::any_of(step.command.makeRule->prerequisites, isIt);
}

std::vector<std::string> namesOf(const Step &step, std::span<const LinkItem *const> objects) {
  std::vector<std::string> names;
  for (const LinkItem *object : objects)
    if (std::string name = nameAsInput(step, *object); !llvm::is_contained(names, name))
      names.push_back(std::move(name));
  return names;
}

/// Whether the command's text serves other outputs, or the build without these switches: names must then stay out.
bool isTemplate(const Project &project, const Step &step, const Condition &condition) {
  return llvm::any_of(project.build.steps, [&](const Step &other) {
    return other.command.origin == step.command.origin &&
           (other.output != step.output || !other.command.condition.implies(condition));
  });
}

bool arePlainWords(std::span<const std::string> names) {
  return llvm::all_of(names,
                      [](const std::string &name) { return !matches(R"([][:space:]$#%:;&|<>()*?"'\[])", name); });
}

std::optional<Edit> addPrerequisites(const Files &files, const Step &step, std::string_view names) {
  const Span line = step.command.makeRule->line;
  const std::optional<BuildText> text = BuildText::at(files, step, line);
  if (!text)
    return std::nullopt;
  Span last = line.atStart();
  for (const Span word : text->wordsIn(line)) {
    if (text->of(word) == "|" || text->of(word) == ";")
      break;
    last = word;
  }
  return Edit{last.atEnd(), fmt::format(" {}", names)};
}

/// The inputs of a new device link that stands in the recipe of `step`.
std::string spellInputs(const Step &step, std::span<const std::string> names) {
  if (!llvm::all_of(names, [&](const std::string &name) { return isPrerequisite(step, name); }))
    return llvm::join(names, " ");
  const auto isLinkable = [](const TracedText &each) {
    return each.str().ends_with(".o") || each.str().ends_with(".a");
  };
  return llvm::all_of(step.command.makeRule->prerequisites, isLinkable) ? "$^" : "$(filter %.o %.a,$^)";
}

std::string spellDeviceLinkObject(const Step &step, const WrittenCommand &command) {
  if (step.command.makeRule && (command.hasWord("$@") || command.hasWord("\"$@\"")))
    return step.output.extension().empty() ? "$@_dlink.o" : "$(basename $@)_dlink.o";
  return (step.output.parent() / fmt::format("{}_dlink.o", step.output.stem())).relativeTo(step.command.directory);
}

std::string spellDeviceLink(const Files &files, const Step &link, const Step &compile, std::string_view inputs,
                            std::string_view output) {
  return fmt::format("{}{}{} -dlink {} -o {}", spellNvccLike(files, compile, link),
                     compile.option("dlink-time-opt") ? " -dlto" : "",
                     link.action == Action::SharedLibrary ? " -Xcompiler -fPIC" : "", inputs, output);
}

/// Make's built-in recipe links all prerequisites, so the device link becomes one more, with a rule of its own.
std::optional<Edits> addDeviceLinkRule(const Project &project, const Link &link,
                                       std::span<const LinkItem *const> objects) {
  const Step &step = *link.step;
  const std::string &target = step.command.makeRule->target.str();
  const std::optional<BuildText> text = BuildText::at(project.files, step, step.command.origin);
  const std::vector<std::string> names = namesOf(step, objects);
  if (!text || isTemplate(project, step, link.condition) || !arePlainWords(names))
    return std::nullopt;
  const Span line = text->contextAt(step.command.origin.offset).statement;
  if (!text->of(line).starts_with(target) || !matches("^ *:[^=|;]*$", text->of(line).substr(target.size())))
    return std::nullopt;
  const std::string object = target + "_dlink.o";
  const std::string rule = fmt::format(" {0}\n{0}: {1}\n\t{2}", object, llvm::join(names, " "),
                                       spellDeviceLink(project.files, step, *objects.front()->madeBy, "$^", "$@"));
  return Edits{{line.atEnd(), withLineEndingsAt(project.files, line, rule)}};
}

std::optional<Edits> addDeviceLink(const Project &project, const Link &link, std::span<const LinkItem *const> objects) {
  const Step &step = *link.step;
  if (step.command.makeRule && !step.command.makeRule->recipe)
    return addDeviceLinkRule(project, link, objects);
  const std::optional<WrittenCommand> command = WrittenCommand::of(project.files, step);
  if (!command || step.output.empty())
    return std::nullopt;
  const std::vector<std::string> names = namesOf(step, objects);
  const std::string inputs = spellInputs(step, names);
  const std::string output = spellDeviceLinkObject(step, *command);
  const bool hasNames = !inputs.starts_with('$') || !output.starts_with('$');
  if (hasNames && (isTemplate(project, step, link.condition) || !arePlainWords(names)))
    return std::nullopt;
  const std::string deviceLink = spellDeviceLink(project.files, step, *objects.front()->madeBy, inputs, output);
  Edits edits = {command->precedeWith(deviceLink)};
  const auto picksItUp = [&](const Input &input) { return input.file == step.output.parent() / "*.o"; };
  if (llvm::none_of(step.inputs, picksItUp))
    edits.push_back(command->addObjects(output));
  if (llvm::none_of(link.items, isDeviceRuntime) && findDeviceRuntimeUse(unitsIn(StepUnits(project), link))) {
    const std::optional<Edit> library = editorOf(step).addLibrary(project.files, step, "cudadevrt");
    if (library && library->span != edits.back().span)
      edits.push_back(*library);
  }
  return edits;
}

} // namespace

std::optional<Edits> addObjects(const Project &project, const Step &step, const Condition &condition,
                                std::span<const LinkItem *const> objects) {
  const std::optional<WrittenCommand> command = WrittenCommand::of(project.files, step);
  std::vector<std::string> names = namesOf(step, objects);
  const auto hasNoFile = [](const LinkItem *object) { return object->file.empty() && object->archive.empty(); };
  if (!command || isTemplate(project, step, condition) || !arePlainWords(names) || llvm::any_of(objects, hasNoFile))
    return std::nullopt;
  Edits edits;
  const std::string all = llvm::join(names, " ");
  // An archive has to follow the device-link object, which is what pulls its members in.
  const bool hasArchive = llvm::any_of(objects, [](const LinkItem *object) { return !object->archive.empty(); });
  // Make has no rule for what a recipe makes on the side.
  const bool areTargets = llvm::all_of(objects, [](const LinkItem *object) {
    const Step &maker = object->archive.empty() ? *object->madeBy : *object->namedBy;
    return maker.command.makeRule && maker.command.directory / maker.command.makeRule->target.str() == maker.output;
  });
  if (!areTargets || (!command->hasWord("$^") && !command->hasWord("$+")))
    edits.push_back(step.driver == Driver::Archiver || (hasArchive && step.action == Action::DeviceLink)
                        ? command->append(all)
                        : command->addObjects(all));
  std::erase_if(names, [&](const std::string &name) { return isPrerequisite(step, name); });
  if (step.command.makeRule && areTargets && !names.empty()) {
    const std::optional<Edit> edit = addPrerequisites(project.files, step, llvm::join(names, " "));
    if (!edit)
      return std::nullopt;
    edits.push_back(*edit);
  }
  return edits.empty() ? std::nullopt : std::optional(edits);
}

std::optional<Edits> deviceLinkObjects(const Project &project, const LinkGraph &graph, const Link &link,
                                       std::span<const LinkItem *const> objects) {
  const std::vector<Link> existing = deviceLinksIn(graph, link);
  if (existing.empty())
    return differInArchitectures(objects) ? std::nullopt : addDeviceLink(project, link, objects);
  // A device link that other programs use, or that sits in a library, must not learn of this program's objects.
  const Step &deviceLink = *existing.front().step;
  const auto isElsewhereToo = [&](const Link &other) {
    return other.step->output != link.step->output &&
           llvm::any_of(other.items, [&](const LinkItem &item) { return item.madeBy == &deviceLink; }) &&
           !llvm::all_of(objects, [&](const LinkItem *object) { return holdsObject(other, *object); });
  };
  if (existing.size() > 1 || llvm::any_of(graph.links(), isElsewhereToo))
    return std::nullopt;
  // The archive that holds the device link cannot be its input as well.
  std::vector<LinkItem> members;
  for (const LinkItem *object : objects) {
    members.push_back(*object);
    if (llvm::any_of(link.items, [&](const LinkItem &item) {
          return item.madeBy == &deviceLink && item.archive == object->archive;
        }))
      members.back().archive = {};
  }
  return addObjects(project, deviceLink, link.condition,
                    llvm::to_vector_of<const LinkItem *>(llvm::make_pointer_range(members)));
}

} // namespace culift
