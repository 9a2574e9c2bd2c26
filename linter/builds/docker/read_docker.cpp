#include "builds/docker/read_docker.h"

#include "builds/capabilities.h"
#include "builds/systems.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {

namespace {

/// The value of NAME in `NAME=a;b`, `NAME = "a b"` or Docker's `ENV NAME a b`. Empty if it is computed.
TracedText valueOf(const TracedText &line, llvm::StringRef name) {
  const auto [before, after] = llvm::StringRef(line.str()).split(name);
  llvm::StringRef rest = after.ltrim(" \t");
  const bool takesRest = !rest.consume_front("=");
  const bool isWholeName =
      before.empty() || before.ends_with("-D") || (!llvm::isAlnum(before.back()) && before.back() != '_');
  if (!isWholeName || before.contains('#') || (takesRest && before.trim() != "ENV"))
    return {};
  rest = rest.ltrim(" \t");
  const bool isQuoted = rest.consume_front("\"") || rest.consume_front("'");
  const llvm::StringRef value = rest.take_front(rest.find_first_of(isQuoted || takesRest ? "\"'" : "\"' \t\\"));
  const bool isPlain = value.find_first_of("$`{[") == llvm::StringRef::npos;
  return isPlain ? line.substr(line.size() - rest.size(), value.size()) : TracedText();
}

std::vector<Command> readArchitectureLists(const Files &files, Path file) {
  std::vector<Command> commands;
  for (const TracedText &line : splitAt(writtenLines(files.text(file), file), "\n"))
    for (const llvm::StringRef name : {"TORCH_CUDA_ARCH_LIST", "CMAKE_CUDA_ARCHITECTURES", "CUDAARCHS"}) {
      const TracedText list = valueOf(line, name);
      if (list.empty())
        continue;
      Words words{TracedText("nvcc"), TracedText("-c"), TracedText::unknown(), TracedText("-o"), TracedText::unknown()};
      llvm::append_range(words, name.starts_with("TORCH") ? gencodeForCapabilities(list) : architectureFlags(list));
      commands.push_back({nullptr, file, file.parent(), {}, line.origin(), std::move(words)});
    }
  return commands;
}

} // namespace

Reading readDocker(const BuildContext &context) {
  Reading reading;
  for (const Path file : context.inventory.files)
    if (systemOf(file) == &buildSystem("docker"))
      llvm::append_range(reading.commands, readArchitectureLists(context.files, file));
  return reading;
}

} // namespace culift
