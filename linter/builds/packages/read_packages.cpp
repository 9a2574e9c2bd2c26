#include "builds/packages/read_packages.h"

#include "builds/data/traced_data.h"
#include "builds/python/tokens.h"
#include "builds/setups/pins.h"
#include "builds/setups/setup.h"
#include "builds/systems.h"

namespace culift {
namespace {

using Runs = Setup::Runs;

/// A marker, such as `; sys_platform == "linux"`, may keep two requirements apart.
void require(Setup &setup, const TracedText &requirement) {
  setup.name("package", requirement, llvm::is_contained(requirement.str(), ';') ? Runs::Maybe : Runs::Surely);
}

void readRequirements(SetupReader &reader, Path file) {
  Setup setup(reader, file);
  for (const TracedText &line : splitAt(writtenLines(reader.context.files.text(file), file), "\n")) {
    const TracedText entry = trim(line.substr(0, line.str().find('#')), " \t\\");
    if (entry.str().starts_with('-'))
      setup.name("package", splitAt(entry, " \t=").back(), Runs::Maybe);
    else if (!file.name().starts_with("constraints"))
      require(setup, entry);
    else
      setup.name("package", entry, Runs::Maybe);
  }
  setup.finish();
}

void readProjectFile(SetupReader &reader, Path file) {
  llvm::Expected<TracedData> top = parseTracedToml(reader.context.files.text(file), file);
  if (!top) {
    reader.reading.gaps.push_back({Span::whole(file), llvm::toString(top.takeError())});
    return;
  }
  const TracedData &project = (*top)["project"];
  std::vector lists{&project["dependencies"], &(*top)["build-system"]["requires"]};
  for (const TracedData *groups : {&project["optional-dependencies"], &(*top)["dependency-groups"]})
    llvm::append_range(lists, llvm::make_pointer_range(groups->items));
  for (const TracedData *list : lists) {
    Setup setup(reader, file);
    for (const TracedText &requirement : list->strings())
      require(setup, requirement);
    setup.finish();
  }
  Setup tools(reader, file);
  tools.noteAll(file.name() == "pixi.toml" ? *top : (*top)["tool"]);
  tools.finish();
}

void readSetupScript(SetupReader &reader, Path file) {
  Setup setup(reader, file);
  for (const python::Token &token :
       python::tokenize(writtenLines(reader.context.files.text(file), file), python::Dialect::Python))
    if (token.kind == python::Token::Kind::String && token.text.str().find_first_of("-[") != std::string::npos)
      setup.name("package", token.text, Runs::Maybe);
  setup.finish();
}

} // namespace

Reading readPackages(const BuildContext &context) {
  SetupReader reader(context);
  for (const Path file : context.inventory.files) {
    const bool isInFolderOfLists = file.extension() == ".txt" && file.parent().name() == "requirements";
    if (file.name() != "setup.py" && !isInFolderOfLists && systemOf(file) != &buildSystem("packages"))
      continue;
    if (mayNameRelease(context.files.text(file)))
      (file.extension() == ".toml" ? readProjectFile
       : file.extension() == ".py" ? readSetupScript
                                   : readRequirements)(reader, file);
  }
  return std::move(reader.reading);
}

} // namespace culift
