#include "builds/unread/read_literal_flags.h"

#include "builds/edit/build_text.h"
#include "builds/systems.h"
#include "builds/words.h"
#include "text/matches.h"

namespace culift {
namespace {

std::string_view toolOf(Path file) {
  const std::string name = llvm::StringRef(file.name()).lower();
  if (name.starts_with("scons"))
    return "SCons";
  if (name.ends_with(".lua"))
    return name.starts_with("xmake") ? "xmake" : "Premake";
  return name.ends_with(".pro") || name.ends_with(".pri") ? "qmake" : "Bazel";
}

Words flagsIn(const TracedText &line) {
  Words flags;
  for (TracedText word : splitAt(line, " \t\"'()[]{}\\")) {
    word = trim(word, ",");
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
    reading.filesRead[file].insert(file);
    reading.gaps.push_back(
        {Span::whole(file),
         fmt::format("culift has no reader for {}, so only the architectures that are spelled out are "
                     "checked; give it a compile_commands.json with -p for the rest",
                     toolOf(file))});
    bool mayBeGuarded = false;
    for (const TracedText &line : splitAt(writtenLines(text, file), "\n")) {
      const llvm::StringRef code = llvm::StringRef(line.str()).ltrim();
      if (code.starts_with("#") || code.starts_with("-- "))
        continue;
      mayBeGuarded |= code.contains_insensitive("version") &&
                      matches("(^|[^a-z])(if|select|lessthan|greaterthan)[^a-z]", code.lower());
      Words words = flagsIn(line.substr(0, line.str().find(" #")));
      if (words.empty())
        continue;
      words.insert(words.begin(), {TracedText("nvcc"), TracedText("-c"), TracedText::unknown()});
      reading.commands.push_back(
          {nullptr, file, file.parent(), {.speculative = mayBeGuarded}, line.origin(), std::move(words)});
    }
  }
  return reading;
}

} // namespace culift
