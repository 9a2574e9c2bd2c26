#include "builds/make/invocation.h"

#include "builds/make/syntax.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::make {

namespace {

/// The value of an option such as -C or --directory at `words[at]`, which may take the next word too.
std::optional<std::string> takeValue(const Words &words, size_t &at, llvm::StringRef letter, llvm::StringRef name) {
  llvm::StringRef word = words[at].str();
  const bool endsCluster =
      !word.starts_with("--") && word.starts_with("-") && word.ltrim("-ksw") == letter.drop_front();
  if (!endsCluster && !word.consume_front(letter) && !word.consume_front(name))
    return std::nullopt;
  if (!endsCluster && !word.empty())
    return word.ltrim('=').str();
  return ++at < words.size() ? words[at].str() : "";
}

} // namespace

std::optional<Invocation> parseInvocation(const shell::Call &call, const Files &files) {
  Invocation invocation{.directory = call.directory, .environment = call.environment};
  std::vector<std::string> makefiles, includeFolders;
  for (size_t at = 1; at < call.words.size(); ++at) {
    const TracedText &word = call.words[at];
    if (const auto folder = takeValue(call.words, at, "-C", "--directory"))
      invocation.directory = invocation.directory / *folder;
    else if (const auto file = takeValue(call.words, at, "-f", word.str().starts_with("--m") ? "--makefile" : "--file"))
      makefiles.push_back(*file);
    else if (const auto included = takeValue(call.words, at, "-I", "--include-dir"))
      includeFolders.push_back(*included);
    else if (word.str().starts_with('-') || llvm::all_of(word.str(), llvm::isDigit))
      continue;
    else if (const std::optional<Assignment> assignment = parseAssignment(word))
      invocation.overrides[assignment->name.str()] = assignment->value;
    else if (word.isKnown())
      invocation.goals.push_back(word.str());
  }
  for (const std::string name : {"GNUmakefile", "makefile", "Makefile"})
    if (makefiles.empty() && files.isFile(invocation.directory / name))
      makefiles.push_back(name);
  for (const std::string &name : makefiles)
    if (files.isFile(invocation.directory / name))
      invocation.makefiles.push_back(invocation.directory / name);
  for (const std::string &name : includeFolders)
    invocation.includeFolders.push_back(invocation.directory / name);
  return invocation.makefiles.empty() ? std::nullopt : std::optional(std::move(invocation));
}

} // namespace culift::make
