#include "source/plan/include_graph.h"

#include "knowledge/toolkit_headers.h"
#include "text/tokens.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/Path.h>

namespace culift {
struct IncludeGraph::Edge {
  size_t include = 0; ///< In FileIndex::includes.
  llvm::StringRef name;
  const HeaderInfo *header = nullptr;
  bool isConditional = false;

  size_t condition = 0;                       ///< A hash of the text of the conditions over it.
  std::vector<std::string_view> words;        ///< Of the conditions over it.
  llvm::ArrayRef<llvm::StringRef> deadMacros; ///< It is read only if one of these is defined.
};

namespace {

using Edge = IncludeGraph::Edge;

/// For `defined(USE_HIP) && defined(FAST)` or `defined(USE_HIP) || defined(USE_SYCL)`. Empty for any other shape.
/// The 0 of `#if 0` counts as one.
std::vector<llvm::StringRef> deadMacrosIn(const Files &files, const FileIndex::Directive &test) {
  std::vector<llvm::StringRef> macros;
  bool isPlain = llvm::is_contained({"if", "ifdef", "elif"}, test.keyword), hasOr = false, hasOtherMacro = false;
  forEachToken(files, test.operands, Comments::Skip, [&](const Token &token) {
    if (token.kind == Token::Kind::Word ? isNeverDefined(token.text) : token.text == "0" && token.span == test.operands)
      macros.emplace_back(token.text);
    else if (token.kind != Token::Kind::Word)
      isPlain &= llvm::is_contained({"(", ")", "&&", "||"}, token.text);
    else
      hasOtherMacro |= token.text != "defined";
    hasOr |= token.text == "||";
  });
  return isPlain && !(hasOr && hasOtherMacro) ? macros : std::vector<llvm::StringRef>();
}

/// For each branch, those of the innermost condition over it that has any.
std::vector<std::vector<llvm::StringRef>> deadMacrosByBranch(const Files &files, Path file) {
  const FileIndex &index = indexOf(files, file);
  std::vector<std::vector<llvm::StringRef>> all;
  for (const FileIndex::Branch &branch : index.branches) {
    std::vector<llvm::StringRef> own = deadMacrosIn(files, index.directives[branch.directive]);
    all.push_back(own.empty() && branch.parent >= 0 ? all[branch.parent] : own);
  }
  return all;
}

llvm::ArrayRef<llvm::StringRef> deadMacrosOver(const Files &files, Path file, int branch) {
  if (branch < 0)
    return {};
  return files.derived(file, deadMacrosByBranch)[branch];
}

size_t conditionOver(const Files &files, const FileIndex &index, int branch) {
  size_t hash = 0;
  for (const FileIndex::Branch *each : index.branchesDeciding(branch))
    hash = llvm::hash_combine(hash, llvm::StringRef(files.text(index.directives[each->directive].span)));
  return hash;
}

std::vector<Edge> edgesOf(const Files &files, Path file) {
  const FileIndex &index = indexOf(files, file);
  std::vector<Edge> edges;
  for (const auto &[number, include] : llvm::enumerate(index.includes))
    if (!include.isProbe)
      edges.push_back({number, include.name, &describeHeader(include.name), index.conditionalOf(include.branch) >= 0,
                       conditionOver(files, index, include.branch), index.wordsOver(include.branch),
                       deadMacrosOver(files, file, include.branch)});
  return edges;
}

} // namespace

WordSet definedDeadMacros(const Files &files, llvm::ArrayRef<Path> sources) {
  std::vector<std::pair<llvm::StringRef, llvm::ArrayRef<llvm::StringRef>>> definitions;
  for (const Path file : sources)
    for (const FileIndex::Directive &directive : indexOf(files, file).directives)
      if (directive.keyword == "define" && isNeverDefined(directive.subject))
        definitions.emplace_back(directive.subject, deadMacrosOver(files, file, directive.branch));
  WordSet defined;
  for (size_t before = SIZE_MAX; std::exchange(before, defined.size()) != defined.size();)
    for (const auto &[macro, over] : definitions)
      if (over.empty() || llvm::any_of(over, [&](llvm::StringRef each) { return defined.contains(each); }))
        defined.insert(macro);
  return defined;
}

IncludeGraph::IncludeGraph(const Files &files, const PlannedUnit &unit, const WordSet &defined)
    : files_(files), unit_(unit), defined_(defined), closure_(unit.closure), vertices_(unit.closure.size()) {
  numbers_.reserve(closure_.size());
  for (const auto &[number, file] : llvm::enumerate(closure_))
    numbers_[&file.str()] = number;
  std::vector<llvm::SmallVector<std::pair<unsigned, const Edge *>>> targets(closure_.size());
  std::vector<std::pair<unsigned, const Edge *>> outside;
  for (const auto &[number, file] : llvm::enumerate(closure_)) {
    const std::vector<Path> &resolved = unit.includes->at(file);
    for (const Edge &edge : files.derived(file, edgesOf))
      if (const Path header = resolved[edge.include]; header.empty()) {
        outside.emplace_back(number, &edge);
      } else {
        const unsigned target = numbers_.at(&header.str());
        targets[number].emplace_back(target, &edge);
        vertices_[target].includers.push_back({static_cast<unsigned>(number), &edge});
      }
  }
  const auto spread = [&](bool Vertex::*mark, llvm::function_ref<bool(const Edge &)> isTaken) {
    // The closure starts with the unit's file and those that the command line includes. One that nothing includes is
    // only probed for, and may be included by a computed name.
    std::vector<unsigned> pending;
    for (const auto &[number, vertex] : llvm::enumerate(vertices_))
      if (number <= unit.job.forcedIncludes.size() || (mark == &Vertex::isLive && vertex.includers.empty()))
        pending.push_back(number);
    while (!pending.empty()) {
      const unsigned number = pending.back();
      pending.pop_back();
      if (!std::exchange(vertices_[number].*mark, true))
        for (const auto &[target, edge] : targets[number])
          if (isTaken(*edge))
            pending.push_back(target);
    }
  };
  spread(&Vertex::isLive, [&](const Edge &edge) { return allows(edge.deadMacros); });
  spread(&Vertex::isSure, [](const Edge &edge) { return !edge.isConditional; });
  for (const auto &[file, vertex] : llvm::zip(closure_, vertices_))
    if (vertex.isLive)
      live_.push_back(file);
  for (const auto &[number, edge] : outside)
    if (vertices_[number].isSure && !edge->isConditional) {
      sureOutside_.emplace_back(closure_[number], edge->name);
      toolkitMacros_.insert(edge->header->macros.begin(), edge->header->macros.end());
      hasUnknownHeader_ |=
          edge->header->origin != HeaderOrigin::Toolkit && edge->header->origin != HeaderOrigin::System;
    }
}

bool IncludeGraph::allows(llvm::ArrayRef<llvm::StringRef> deadMacros) const {
  return deadMacros.empty() || llvm::any_of(deadMacros, [&](std::string_view macro) {
           return defined_.contains(macro) || llvm::is_contained(llvm::map_range(unit_.job.defines, macroOf), macro);
         });
}

bool IncludeGraph::isDead(Path file, int branch) const { return !allows(deadMacrosOver(files_, file, branch)); }

bool IncludeGraph::comesWith(Path file, Path includer) const {
  llvm::SmallSetVector<unsigned, 16> bringers;
  bringers.insert(numbers_.at(&file.str()));
  for (size_t next = 0; next < bringers.size(); ++next) {
    if (closure_[bringers[next]] == includer)
      return true;
    for (const Includer &each : vertices_[bringers[next]].includers)
      if (!each.edge->isConditional)
        bringers.insert(each.number);
  }
  return false;
}

bool IncludeGraph::isProjectHeader(llvm::StringRef include) const {
  return llvm::any_of(closure_, [&](Path file) { return file.str().ends_with(("/" + include).str()); });
}

std::vector<unsigned> IncludeGraph::unsureWaysTo(Path header) const {
  std::vector<unsigned> ways;
  std::vector<bool> isSeen(vertices_.size());
  const auto add = [&](unsigned number) {
    if (!vertices_[number].isSure && vertices_[number].isLive && !isSeen[number])
      ways.push_back(number);
    isSeen[number] = true;
  };

  add(numbers_.at(&header.str()));
  for (size_t next = 0; next < ways.size();)
    for (const Includer &includer : vertices_[ways[next++]].includers)
      add(includer.number);
  return ways;
}

const IncludeGraph::Alternatives &IncludeGraph::alternativesOf(unsigned number,
                                                               std::map<unsigned, Alternatives> &known) const {
  // A way that leads back here finds the entry still empty.
  const auto [entry, isNew] = known.try_emplace(number);
  if (!isNew || !vertices_[number].isLive)
    return entry->second;
  if (vertices_[number].isSure)
    return entry->second = {0};
  Alternatives found;
  for (const Includer &includer : vertices_[number].includers)
    if (const Alternatives &outer = alternativesOf(includer.number, known); !includer.edge->isConditional)
      found.insert(outer.begin(), outer.end());
    else if (!outer.empty())
      found.insert(llvm::hash_combine(includer.edge->condition, llvm::hash_combine_range(outer)));
  return entry->second = std::move(found);
}

IncludeGraph::Gates IncludeGraph::gatesOf(Path header) const {
  Gates gates;
  for (const unsigned number : unsureWaysTo(header))
    for (const Includer &includer : vertices_[number].includers)
      if (vertices_[includer.number].isLive)
        gates.words.insert_range(includer.edge->words);
  std::map<unsigned, Alternatives> known;
  gates.identity = llvm::hash_combine_range(alternativesOf(numbers_.at(&header.str()), known));
  return gates;
}

std::vector<std::string> IncludeGraph::namesLeadingTo(Path header) const {
  std::vector<std::string> names;
  for (const unsigned number : unsureWaysTo(header))
    names.emplace_back(closure_[number].name());
  return names;
}

} // namespace culift
