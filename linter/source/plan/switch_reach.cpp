#include "source/plan/switch_reach.h"

#include "knowledge/toolkit_headers.h"
#include "text/file_index.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace culift {
namespace {

using Words = std::vector<std::string_view>;

/// How the macros of one file hang on each other. An #include counts as a macro, named by its directive.
struct MacroLinks {
  std::vector<llvm::StringRef> tested;

  std::map<std::string_view, std::set<std::string_view>> dependents;
  /// For each macro that the file defines: those that its bodies use, or that the conditions over them test.
  std::map<std::string_view, std::set<std::string_view>> sources;
};

Words wordsIn(const Files &files, Span span) {
  Words words;
  forEachToken(files, span, Comments::Skip, [&](const Token &token) {
    if (token.kind == Token::Kind::Word && token.text != "defined")
      words.push_back(token.text);
  });
  return words;
}

MacroLinks linksIn(const Files &files, Path file) {
  const FileIndex &index = indexOf(files, file);
  MacroLinks links;
  for (const FileIndex::Branch &branch : index.branches)
    if (!branch.isIncludeGuard)
      llvm::append_range(links.tested, branch.words);
  for (const FileIndex::Directive &directive : index.directives) {
    const bool isInclude = directive.keyword.starts_with("include");
    if (!isInclude && directive.keyword != "define" && directive.keyword != "undef")
      continue;
    const std::string_view name = isInclude ? files.text(directive.span) : directive.subject;
    Words words = wordsIn(files, directive.operands);
    llvm::append_range(words, index.wordsOver(directive.branch));
    for (const std::string_view word : words)
      links.dependents[word].insert(name);
    if (!isInclude)
      links.sources[name].insert(words.begin(), words.end());
  }
  return links;
}

/// What a third party's header defines is unknown with the switch or without it.
bool mayDefineMacros(llvm::StringRef include, const std::vector<Path> &closure) {
  const llvm::StringRef name = include.substr(include.find_first_of("<\"")).trim("<>\"");
  const HeaderOrigin origin = describeHeader(name).origin;
  return name.empty() || origin == HeaderOrigin::Toolkit || origin == HeaderOrigin::OtherVendor ||
         llvm::any_of(closure,
                      [&](Path file) { return llvm::sys::path::filename(name) == llvm::StringRef(file.name()); });
}

} // namespace

void SwitchReach::enter(const std::vector<Path> &closure) {
  if (closure == closure_)
    return;
  closure_ = closure;
  members_ = {closure.begin(), closure.end()};
  meet(closure);
}

void SwitchReach::meet(llvm::ArrayRef<Path> files) {
  for (const Path file : files)
    if (met_.insert(file).second)
      for (const FileIndex::Directive &directive : indexOf(files_, file).directives)
        if (directive.keyword == "define" || directive.keyword == "undef")
          if (std::vector<Path> &definers = definers_[directive.subject]; definers.empty() || definers.back() != file)
            definers.push_back(file);
}

llvm::ArrayRef<llvm::StringRef> SwitchReach::testedBy(Path header) const {
  return files_.derived(header, linksIn).tested;
}

SwitchReach::Causes SwitchReach::causesOf(Path header, llvm::ArrayRef<llvm::StringRef> tested,
                                          const std::vector<Path> &closure, const IncludeGraph *graph) {
  Causes causes;
  Words pending(tested.begin(), tested.end());
  if (pending.empty())
    return causes;
  if (!graph)
    enter(closure);

  std::map<Path, size_t> deciding;
  while (!pending.empty()) {
    const std::string_view macro = pending.back();
    pending.pop_back();
    const auto definers = definers_.find(macro);
    if (!causes.macros.insert(macro).second || definers == definers_.end())
      continue;
    for (const Path file : definers->second) {
      if (graph ? !graph->holds(file) : !members_.contains(file))
        continue;
      if (const auto [ways, isNew] = deciding.try_emplace(file);
          isNew && graph && !graph->isSurelyRead(file) && !graph->comesWith(file, header)) {
        const IncludeGraph::Gates gates = graph->gatesOf(file);
        llvm::append_range(pending, gates.words);
        ways->second = gates.identity;
      }
      llvm::append_range(pending, files_.derived(file, linksIn).sources.at(macro));
    }
  }
  for (const auto &[file, ways] : deciding)
    causes.definitions = llvm::hash_combine(causes.definitions, file.str(), ways);
  return causes;
}

std::vector<Path> SwitchReach::affected(const std::vector<Path> &closure, std::set<std::string_view> macros) {
  std::set<Path> reached;
  std::vector<std::string_view> pending(macros.begin(), macros.end());
  while (!pending.empty()) {
    const std::string_view macro = pending.back();
    pending.pop_back();
    if (macro.starts_with('#') && mayDefineMacros(macro, closure))
      return closure;
    for (const Path file : closure) {
      if (!indexOf(files_, file).mentions(macro))
        continue;
      reached.insert(file);
      const MacroLinks &links = files_.derived(file, linksIn);
      if (const auto dependents = links.dependents.find(macro); dependents != links.dependents.end())
        llvm::copy_if(dependents->second, std::back_inserter(pending),
                      [&](std::string_view each) { return macros.insert(each).second; });
    }
  }
  return {reached.begin(), reached.end()};
}

} // namespace culift
