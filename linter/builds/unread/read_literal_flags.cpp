#include "builds/unread/read_literal_flags.h"

#include "builds/systems.h"
#include "builds/words.h"
#include "text/matches.h"

#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

struct Tool {
  std::string_view files, name;
  bool isLiteral = false; ///< Whether a flag that it spells is passed on, unless a test of a version comes first.
};

Tool toolOf(Path file) {
  constexpr auto kTools = std::to_array<Tool>({{"^scons", "SCons", true},
                                               {"^xmake", "xmake", true},
                                               {"^premake", "Premake", true},
                                               {"\\.pr[oi]$", "qmake", true},
                                               {"^build$|bazel|\\.bzl$", "Bazel", true},
                                               {"\\.rs$", "Cargo's build scripts"},
                                               {"\\.(m|xml)$", "MATLAB's builds"}});
  const std::string name = llvm::StringRef(file.name()).lower();
  const auto *tool = llvm::find_if(kTools, [&](const Tool &each) { return matches(each.files, name); });
  return tool == kTools.end() ? Tool{"", "this kind of build file"} : *tool;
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

bool mayTestRelease(const std::string &line) {
  return matches("(^|[^a-z])ver|version|major|release|cuda_?[0-9]", line) &&
         matches(
             "(^|[^a-z])((el|else)?if|select|(version)?(lessthan|greaterthan|atleast|atmost)|equals|contains)[^a-z]",
             line);
}

/// A list of choices, a comparison or a label names an architecture without building for it. So does what an `if` or a
/// table picks by the machine's GPU, which is taken to be all that is indented and is no flag.
bool mayOnlyOffer(const std::string &line) {
  return matches("allowed|choice|enum|help|print|message|name *=|[=!]=|(^|[^a-z])(if|elif|in) |[\"'] *:", line) ||
         (llvm::isSpace(line.front()) && line.find("arch=") == std::string::npos);
}

} // namespace

Reading readLiteralFlags(const BuildContext &context) {
  Reading reading;
  for (const Path file : context.inventory.files) {
    const llvm::StringRef text = systemOf(file) == &buildSystem("unread") ? context.files.text(file) : "";
    if (!text.contains_insensitive("cuda") && !text.contains_insensitive("nvcc"))
      continue;
    const Tool tool = toolOf(file);
    // The others often just link CUDA's libraries.
    if (!tool.isLiteral && !matches("nvcc|mexcuda|\\.cu([^a-z]|$)|(sm|compute)_[0-9]", text.lower()))
      continue;
    reading.filesRead[file].insert(file);
    reading.gaps.push_back(
        {Span::whole(file),
         fmt::format("culift has no reader for {}, so only the architectures that are spelled out are "
                     "checked; give it a compile_commands.json with -p for the rest",
                     tool.name)});
    bool mayBeGuarded = !tool.isLiteral;
    for (const TracedText &line : splitAt(writtenLines(text, file), "\n")) {
      const llvm::StringRef code = llvm::StringRef(line.str()).ltrim();
      if (code.starts_with("#") || code.starts_with("-- ") || code.starts_with("// ") || code.starts_with("%"))
        continue;
      mayBeGuarded |= mayTestRelease(code.lower());
      Words words = flagsIn(line.substr(0, line.str().find(" #")));
      if (words.empty())
        continue;
      words.insert(words.begin(), {TracedText("nvcc"), TracedText("-c"), TracedText::unknown(), TracedText("-o"),
                                   TracedText::unknown()});
      const Condition condition{.speculative = mayBeGuarded || mayOnlyOffer(llvm::StringRef(line.str()).lower())};
      reading.commands.push_back({nullptr, file, file.parent(), condition, line.origin(), std::move(words)});
    }
  }
  return reading;
}

} // namespace culift
