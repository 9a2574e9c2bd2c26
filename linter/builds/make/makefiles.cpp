#include "builds/make/makefiles.h"

#include "builds/build_file.h"
#include "builds/target_machine.h"
#include "model/error.h"

#include <llvm/ADT/STLExtras.h>

namespace culift::make {

namespace {

constexpr size_t kLargestMakefile = size_t{16} << 20;
constexpr ptrdiff_t kMostLines = 500'000;

void noteReferences(llvm::StringRef text, std::unordered_set<std::string> &names) {
  for (size_t at = 0; (at = text.find('$', at)) != llvm::StringRef::npos; ++at) {
    const llvm::StringRef name =
        text.substr(at + 2).take_until([](char c) { return llvm::StringRef(")}:$ ").contains(c); });
    if (!text.take_front(at).ends_with("$(if "))
      names.insert(name.str());
  }
}

void noteIncludedNames(std::string_view text, std::unordered_set<std::string> &names) {
  std::string pattern;
  for (size_t at = 0; at < text.size(); at = text[at] == '$' ? skipReference(text, at) : at + 1)
    pattern += text[at] == '$' ? '*' : text[at];
  for (const TracedText &path : splitAt(TracedText(pattern)))
    if (const std::string name = path.str().substr(path.str().rfind('/') + 1);
        name.find_first_not_of("*.") != std::string::npos)
      names.insert(name);
}

} // namespace

llvm::Expected<const Makefile &> Makefiles::load(Path file) {
  if (const auto found = loaded_.find(file); found != loaded_.end())
    return found->second;
  llvm::Expected<std::string_view> text = readBuildText(files_, file);
  if (!text)
    return text.takeError();
  if (text->find('\0') != std::string_view::npos)
    return failure("this makefile is not ASCII-compatible text, so it is not checked");
  if (text->size() > kLargestMakefile || llvm::count(*text, '\n') > kMostLines)
    return failure("this makefile is beyond the limits of {} MiB and {} lines, so it is not checked",
                   kLargestMakefile >> 20, kMostLines);
  const TracedText written = writtenLines(*text, file);
  Makefile makefile{splitLines(preprocess_ ? preprocess_(written) : written)};
  for (const Line &line : makefile.lines) {
    const llvm::StringRef statement = line.statement.str();
    if (TracedText names = line.statement; takeKeyword(names, "include") || takeKeyword(names, "-include"))
      noteIncludedNames(names.str(), includedNames_);
    const bool isTest =
        statement.starts_with("ifeq") || statement.starts_with("ifneq") || statement.starts_with("else if");
    if (!isTest || statement.contains("shell"))
      noteReferences(statement, makefile.usedAsText);
  }
  return loaded_.emplace(file, std::move(makefile)).first->second;
}

bool Makefiles::mayInclude(Path file) const {
  return llvm::any_of(includedNames_, [&](const std::string &name) { return matchesWildcard(name, file.name()); });
}

} // namespace culift::make
