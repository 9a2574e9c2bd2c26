#include "builds/shell/build_tools.h"

#include "builds/capabilities.h"
#include "builds/command/programs.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

namespace culift::shell {

namespace {

TracedText unknownSource() { return TracedText::unknown() + TracedText(".cu"); }

Words flagsForCMake(std::span<const TracedText> words, TracedText architectures) {
  Words flags;
  for (size_t at = 1; at < words.size(); ++at) {
    if (!words[at].str().starts_with("-D"))
      continue;
    const TracedText setting = words[at].size() == 2 && at + 1 < words.size() ? words[++at] : words[at].substr(2);
    const std::string name = setting.str().substr(0, setting.str().find_first_of(":="));
    const TracedText value = setting.substr(setting.str().find('=') + 1);
    if (name == "CMAKE_CUDA_ARCHITECTURES")
      architectures = value;
    else if (name == "CMAKE_CUDA_FLAGS" || name == "CUDA_NVCC_FLAGS")
      llvm::append_range(flags, splitAt(value, "; \t"));
  }
  if (!architectures.empty())
    llvm::append_range(flags, architectureFlags(architectures));
  return flags;
}

bool buildsPythonPackage(std::span<const TracedText> words) {
  const std::string_view program = programName(words[0].str());
  return (program.starts_with("python") || program.starts_with("pip") || program == "uv") &&
         llvm::any_of(words, [](const TracedText &word) {
           return word.str().ends_with("setup.py") || word.str() == "install" || word.str() == "wheel" ||
                  word.str() == "build";
         });
}

/// The nvcc that find, xargs or a job launcher starts, with whatever files they add.
Words wrappedCommand(std::span<const TracedText> words) {
  const auto first = llvm::find_if(words, [](const TracedText &word) { return programName(word.str()) == "nvcc"; });
  const bool isFind = programName(words[0].str()) == "find";
  if (first == words.end() || (isFind && !first[-1].str().starts_with("-exec")))
    return {};
  Words command(first, std::find_if(first, words.end(),
                                    [](const TracedText &word) { return word.str() == ";" || word.str() == "+"; }));
  std::erase_if(command, [](const TracedText &word) { return word.str() == "{}"; });
  if (isFind || programName(words[0].str()) == "xargs")
    command.push_back(unknownSource());
  return command;
}

} // namespace

Words nvccCommandBehind(std::span<const TracedText> words,
                        llvm::function_ref<TracedText(const std::string &)> exported) {
  if (llvm::is_contained<std::string_view>({"find", "xargs", "srun", "timeout"}, programName(words[0].str())))
    return wrappedCommand(words);
  Words command;
  if (programName(words[0].str()) == "cmake")
    command = flagsForCMake(words, exported("CUDAARCHS"));
  else if (const TracedText list = buildsPythonPackage(words) ? exported("TORCH_CUDA_ARCH_LIST") : TracedText();
           !list.empty())
    command = gencodeForCapabilities(list);
  if (!command.empty())
    command.insert(command.begin(), {TracedText("nvcc"), TracedText("-c"), unknownSource()});
  return command;
}

} // namespace culift::shell
