#include "rules/prebuilt/rebuild_commands.h"

#include "builds/edit/build_editor.h"
#include "builds/systems.h"
#include "text/shell_quoting.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

constexpr size_t kMostNamedFiles = 6;

std::string makeCommand(const Command &command, const std::set<std::string> &targets) {
  const Path folder = command.buildFile.parent();
  std::string text = "make -B";
  if (folder != Path("."))
    text += " -C " + shellQuotedPath(folder.shown());
  if (!llvm::is_contained({"Makefile", "makefile", "GNUmakefile"}, llvm::StringRef(command.buildFile.name())))
    text += " -f " + shellQuotedPath(command.buildFile.name());
  text += command.system->editor().spellSettings(command.condition);
  // Only that goal gives the targets these flags.
  if (!command.condition.isDefault() && command.condition.settings.back().kind == Setting::Kind::Goal)
    return text;
  for (const std::string &target : targets)
    text += " " + shellQuotedPath(target);
  return text;
}

std::string architectureFlags(const Project &project, const BinaryUse &use) {
  std::set<int> numbers = use.architectures;
  numbers.insert(project.settings.gpus.begin(), project.settings.gpus.end());
  if (numbers.empty() || numbers.size() > kMostNamedFiles)
    return " -arch=all-major";
  if (numbers.size() == 1)
    return fmt::format(" -arch=sm_{}", *numbers.begin());
  std::string flags;
  for (const int number : numbers)
    flags += fmt::format(" -gencode arch=compute_{0},code=sm_{0}", number);
  return flags + fmt::format(" -gencode arch=compute_{0},code=compute_{0}", *numbers.rbegin());
}

std::string_view outputFlags(BinaryKind kind) {
  switch (kind) {
  case BinaryKind::Archive:
    return " -lib";
  case BinaryKind::SharedLibrary:
    return " -shared -Xcompiler -fPIC";
  case BinaryKind::Cubin:
    return " -cubin";
  case BinaryKind::Fatbin:
    return " -fatbin";
  case BinaryKind::Ptx:
    return " -ptx";
  case BinaryKind::Executable:
    return "";
  default:
    return " -c";
  }
}

std::string sourcesOf(const BinaryFile &binary) {
  std::string names;
  for (const ObjectFacts &object : binary.objects) {
    if (object.source.empty() || binary.objects.size() > kMostNamedFiles)
      return " SOURCES";
    names += " " + shellQuotedPath(object.source);
  }
  return names;
}

} // namespace

std::string remakeCommand(const std::vector<const Step *> &steps) {
  const Command &first = steps.front()->command;
  const Path top = first.buildFile.parent();
  std::set<std::string> targets;
  for (const Step *step : steps) {
    // A sub-make may depend on variables from the top, so only the whole build is sure to be right.
    if (step->command.directory != top || steps.size() > kMostNamedFiles)
      return makeCommand(first, {});
    targets.insert(step->command.makeRule->target.str());
  }
  return makeCommand(first, targets);
}

std::string compileCommand(const Project &project, const BinaryUse &use, const ObjectFacts &faulty) {
  const std::string output = shellQuotedPath(use.file.shown());
  if (faulty.source == "link.stub" && use.binary->kind == BinaryKind::Object)
    return fmt::format("nvcc{} -dlink -o {} OBJECTS", architectureFlags(project, use), output);
  const bool hasDeviceCode = !faulty.code.empty() || use.binary->kind != BinaryKind::Object;
  const bool hasLto =
      llvm::any_of(faulty.images(), [](const auto &each) { return each.kind == DeviceImage::Kind::Lto; });
  return fmt::format("nvcc{}{}{}{} -o {}{}", hasDeviceCode ? architectureFlags(project, use) : "",
                     faulty.hasRelocatableCode() ? " -rdc=true" : "", hasLto ? " -dlto" : "",
                     outputFlags(use.binary->kind), output, sourcesOf(*use.binary));
}

} // namespace culift
