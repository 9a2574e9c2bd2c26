#include "builds/unread/read_literal_flags.h"

#include "builds/systems.h"
#include "builds/words.h"
#include "text/matches.h"

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

struct Tool {
  std::string_view files, name;
  bool oftenOnlyLinks = false; ///< Whether it commonly names CUDA just for its libraries.
};

Tool toolOf(Path file) {
  constexpr auto kTools = std::to_array<Tool>({{"^scons", "SCons"},
                                               {"^xmake", "xmake"},
                                               {"^premake", "Premake"},
                                               {"\\.pr[oi]$", "qmake"},
                                               {"^build$|bazel|\\.bzl$", "Bazel"},
                                               {"\\.rs$", "Cargo's build scripts", true},
                                               {"\\.(m|xml)$", "MATLAB's builds", true}});
  const std::string name = llvm::StringRef(file.name()).lower();
  const auto *tool = llvm::find_if(kTools, [&](const Tool &each) { return matches(each.files, name); });
  return tool == kTools.end() ? Tool{"", "this kind of build file", true} : *tool;
}

Words flagsIn(const TracedText &line) {
  Words flags;
  for (TracedText word : splitAt(line, " \t\"'()[]{}\\")) {
    word = trim(word, ",;");
    if (matches("^(arch=compute_[0-9]+[af]?,code=[a-z_0-9,]+)$", word.str()))
      flags.push_back(TracedText("-gencode=") + word);
    else if (matches("^--?(gencode|generate-code)=arch=compute_[0-9]+[af]?,code=[a-z_0-9,]+$", word.str()))
      flags.push_back(word);
    else if (matches("^(--?(arch|gpu-architecture)=)?(sm|compute)_[0-9]+[af]?$", word.str()))
      flags.push_back(TracedText("-gencode=arch=compute_") + word.substr(word.str().find('_') + 1) +
                      TracedText(",code=") + word.substr(word.str().find('=') + 1));
  }
  return flags;
}

} // namespace

Reading readLiteralFlags(const BuildContext &context) {
  Reading reading;
  for (const Path file : context.inventory.files) {
    const llvm::StringRef text = systemOf(file) == &buildSystem("unread") ? context.files.text(file) : "";
    if (!text.contains_insensitive("cuda") && !text.contains_insensitive("nvcc"))
      continue;
    const Tool tool = toolOf(file);
    if (tool.oftenOnlyLinks && !matches("nvcc|mexcuda|\\.cu([^a-z]|$)|(sm|compute)_[0-9]", text.lower()))
      continue;
    reading.filesRead[file].insert(file);
    reading.gaps.push_back(
        {Span::whole(file),
         fmt::format("culift has no reader for {}, so only the architectures that are spelled out are "
                     "checked; give it a compile_commands.json with -p for the rest",
                     tool.name)});
    for (const TracedText &line : splitAt(writtenLines(text, file), "\n")) {
      const llvm::StringRef code = llvm::StringRef(line.str()).ltrim();
      if (code.starts_with("#") || code.starts_with("-- ") || code.starts_with("// ") || code.starts_with("%"))
        continue;
      Words words = flagsIn(line.substr(0, line.str().find(" #")));
      if (words.empty())
        continue;
      words.insert(words.begin(), {TracedText("nvcc"), TracedText("-c"), TracedText::unknown(), TracedText("-o"),
                                   TracedText::unknown()});
      // The file is not evaluated, so nothing shows that the flag reaches a compiler.
      const Condition condition{.speculative = true};
      reading.commands.push_back({nullptr, file, file.parent(), condition, line.origin(), std::move(words)});
    }
  }
  return reading;
}

} // namespace culift
