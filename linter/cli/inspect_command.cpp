#include "binary/binary_file.h"
#include "cli/choices.h"
#include "cli/print_inspection.h"
#include "cli/subcommand.h"
#include "model/error.h"

#include <llvm/Support/FileSystem.h>

namespace culift {
namespace {

struct InspectFlags {
  std::vector<std::string> files;
  std::string format = "text";
  bool symbols = false;
};

llvm::Expected<Outcome> inspect(const InspectFlags &flags) {
  if (flags.files.empty())
    return failure("inspect needs a file: an object, archive, shared library, program, cubin, fatbin or PTX");
  if (llvm::Error error = checkTextOrJson("inspect", flags.format))
    return error;
  std::vector<Inspection> inspections;
  std::string unreadable;
  for (const std::string &name : flags.files) {
    llvm::Expected<Bytes> bytes = Bytes::open(Path(name));
    if (!bytes) {
      unreadable += fmt::format("{}cannot read '{}': {}", unreadable.empty() ? "" : "; ", name,
                                llvm::toString(bytes.takeError()));
      continue;
    }
    inspections.push_back(
        {name, readBinary(*bytes, Path(name).parent(), flags.symbols ? Unpacking::Everything : Unpacking::Sample)});
  }
  if (flags.format == "json")
    writeInspectionsAsJson(llvm::outs(), inspections, flags.symbols);
  else
    writeInspections(llvm::outs(), inspections, flags.symbols);
  llvm::outs().flush();
  if (!unreadable.empty())
    return failure("{}", unreadable);
  return Outcome::Clean;
}

} // namespace

Subcommand inspectCommand() {
  const auto flags = std::make_shared<InspectFlags>();
  return {"inspect",
          "Say which nvcc built a binary, for which GPUs, and what it needs",
          {{"FILE", "", "Objects, archives, shared libraries, programs, cubins, fatbins, PTX or LTO IR", &flags->files},
           {"--format", "FORMAT", "text or json", &flags->format},
           {"--symbols", "", "Unpack every unit, and list all host and device symbols", &flags->symbols}},
          [flags] { return inspect(*flags); }};
}

} // namespace culift
