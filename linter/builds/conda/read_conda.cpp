#include "builds/conda/read_conda.h"

#include "builds/data/traced_data.h"
#include "builds/setups/pins.h"
#include "builds/setups/setup.h"

namespace culift {
namespace {

using Runs = Setup::Runs;

/// A recipe is YAML only once its Jinja is gone. Every other byte keeps its place.
std::string withoutJinja(std::string text) {
  for (const auto &[open, close, filler] :
       {std::tuple("{%", "%}", ' '), std::tuple("{#", "#}", ' '), std::tuple("{{", "}}", 'x')})
    for (size_t at = text.find(open); at != std::string::npos; at = text.find(open, at))
      for (const size_t end = std::min(text.find(close, at), text.size() - 2) + 2; at < end; ++at)
        text[at] = text[at] == '\n' ? '\n' : filler;
  return text;
}

void readFile(SetupReader &reader, Path file, const TracedData &top) {
  Setup setup(reader, file);
  // Other tools keep the packages for each release side by side under that key.
  const bool isEnvironment = top["dependencies"].kind == TracedData::Kind::Array;
  for (const TracedText &package : top["dependencies"].strings())
    setup.name("package", package, isEnvironment ? Runs::Surely : Runs::Maybe);
  // Selectors in comments choose among the lines of a recipe.
  for (const char *key : {"channels", "requirements", "outputs"})
    for (const TracedText &package : top[key].strings())
      setup.name("package", package, Runs::Maybe);
  if (file.stem() == "conda_build_config" || file.stem() == "variants")
    for (const TracedData &variant : top.items)
      for (const TracedText &value : variant.strings())
        setup.note(variant.key, value);
  setup.finish("conda package");
}

} // namespace

Reading readConda(const BuildContext &context) {
  SetupReader reader(context);
  for (const Path file : context.inventory.files) {
    if (!isOneOf(file.extension(), {".yml", ".yaml"}))
      continue;
    const llvm::StringRef text = context.files.text(file);
    const bool isEnvironment = text.starts_with("dependencies:") || text.contains("\ndependencies:");
    if (!(isEnvironment || isOneOf(file.stem(), {"meta", "recipe", "conda_build_config", "variants"})) ||
        !mayNameRelease(text))
      continue;
    if (llvm::Expected<TracedData> top = parseTracedYaml(withoutJinja(text.str()), file))
      readFile(reader, file, *top);
    else
      reader.reading.gaps.push_back({Span::whole(file), llvm::toString(top.takeError())});
  }
  return std::move(reader.reading);
}

} // namespace culift
