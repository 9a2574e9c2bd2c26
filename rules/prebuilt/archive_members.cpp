#include "rules/prebuilt/archive_members.h"

#include "text/file_index.h"
#include "text/tokens.h"

#include <algorithm>
#include <cstdlib>
#include <unordered_set>

#include <llvm/ADT/STLExtras.h>
#include <llvm/Demangle/Demangle.h>

namespace culift {
namespace {

/// The word by which a source would name a symbol. Empty for what every C++ object defines for itself.
std::string wordFor(const std::string &symbol) {
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str()))
    return symbol;
  if (demangler.isCtorOrDtor() || symbol.starts_with("_ZSt") || symbol.starts_with("_ZNSt") ||
      symbol.starts_with("_ZNKSt"))
    return "";
  const std::unique_ptr<char, decltype(&std::free)> name(demangler.isFunction()
                                                             ? demangler.getFunctionBaseName(nullptr, nullptr)
                                                             : demangler.finishDemangle(nullptr, nullptr),
                                                         &std::free);
  const llvm::StringRef text = name ? name.get() : "";
  return text.substr(text.find_last_of(": ") + 1).str();
}

using Names = std::unordered_set<std::string_view>;

/// The project's own header that an #include names, whatever conditions it stands under.
Path includedFile(const Project &project, Path includer, std::string_view name, const Step &step) {
  std::vector<Path> folders{includer.parent()};
  for (const SearchFolder &search : step.includeFolders)
    if (!search.folder.empty())
      folders.push_back(search.folder);
  for (const Path folder : folders)
    if (const Path file = folder / name; file.isWithin(project.settings.root) && project.files.isFile(file))
      return file;
  return {};
}

/// A header declares all of a library, so there only a second mention is a use.
Names wordsOfSources(const Project &project, const Link &link) {
  struct Pending {
    Path file;
    const Step *step;
    bool isHeader;
  };
  std::vector<Pending> pending;
  for (const LinkItem &item : link.items)
    if (item.source && !item.source->file.empty())
      pending.push_back({item.source->file, item.madeBy, false});

  std::set<Path> seen;
  Names words;
  Names declared;
  for (size_t next = 0; next < pending.size(); ++next) {
    const auto [file, step, isHeader] = pending[next];
    if (file.empty() || !seen.insert(file).second)
      continue;
    for (const FileIndex::IncludeName &include : indexOf(project.files, file).includes)
      pending.push_back({includedFile(project, file, include.name, *step), step, true});
    for (const Token &token : tokensOf(project.files, file))
      if (token.kind == Token::Kind::Word && (!isHeader || token.inDirective || !declared.insert(token.text).second))
        words.insert(token.text);
  }
  return words;
}

Names symbolsNeededByOthers(const Project &project, const BinaryUse &archive) {
  Names needed{"main"};
  for (const LinkItem &item : archive.link->items)
    if (const auto found = project.binaries.files.find(item.file);
        found != project.binaries.files.end() && found->second.get() != archive.binary)
      for (const ObjectFacts &object : found->second->objects)
        needed.insert(object.undefined.begin(), object.undefined.end());
  return needed;
}

} // namespace

std::set<const ObjectFacts *> unusedMembers(const Project &project, const BinaryUse &archive) {
  const std::vector<ObjectFacts> &members = archive.binary->objects;
  const auto takesWholeArchives = [](const TracedText &word) {
    return llvm::StringRef(word.str()).contains("whole-archive");
  };
  if (!archive.link || !archive.link->isFinal() || members.size() < 2 || archive.link->step->hasUnknownWords ||
      std::ranges::any_of(archive.link->step->command.words, takesWholeArchives))
    return {};

  const Names words = wordsOfSources(project, *archive.link);
  const Names needed = symbolsNeededByOthers(project, archive);
  std::set<const ObjectFacts *> unused;
  std::vector<const ObjectFacts *> pulled;
  std::unordered_map<std::string_view, const ObjectFacts *> definers;
  for (const ObjectFacts &member : members) {
    for (const std::string &symbol : member.defined)
      definers.emplace(symbol, &member);
    if (std::ranges::any_of(member.defined, [&](const std::string &symbol) {
          return needed.contains(symbol) || words.contains(wordFor(symbol));
        }))
      pulled.push_back(&member);
    else
      unused.insert(&member);
  }
  // An archive is linked for a reason. If none shows, the names are made in some way that words do not reveal.
  if (pulled.empty())
    return {};
  while (!pulled.empty()) {
    const ObjectFacts *member = pulled.back();
    pulled.pop_back();
    for (const std::string &symbol : member->undefined)
      if (const auto definer = definers.find(symbol); definer != definers.end() && unused.erase(definer->second) > 0)
        pulled.push_back(definer->second);
  }
  return unused;
}

} // namespace culift
