#include "source/plan/include_graph.h"

#include "knowledge/toolkit_headers.h"
#include "text/tokens.h"

#include <llvm/Support/Path.h>

namespace culift {
struct IncludeGraph::Edge {
  llvm::StringRef name, fileName;
  const HeaderInfo *header = nullptr;
  bool isConditional = false;
  bool isToolkit = false;
  size_t condition = 0;                    ///< A hash of the text of the conditions over it.
  std::vector<std::string_view> words;     ///< Of the conditions over it.
  std::vector<llvm::StringRef> deadMacros; ///< It is read only if one of these is defined.
};

namespace {

using Edge = IncludeGraph::Edge;

/// For `defined(USE_HIP) && defined(FAST)` or `defined(USE_HIP) || defined(USE_SYCL)`. Empty for any other shape.
std::vector<llvm::StringRef> deadMacrosIn(const Files &files, const FileIndex::Directive &test) {
  std::vector<llvm::StringRef> macros;
  bool isPlain = llvm::is_contained({"if", "ifdef", "elif"}, test.keyword), hasOr = false, hasOtherMacro = false;
  forEachToken(files, test.operands, Comments::Skip, [&](const Token &token) {
    if (token.kind != Token::Kind::Word)
      isPlain &= llvm::is_contained({"(", ")", "&&", "||"}, token.text);
    else if (isNeverDefined(token.text))
      macros.emplace_back(token.text);
    else
      hasOtherMacro |= token.text != "defined";
    hasOr |= token.text == "||";
  });
  return isPlain && !(hasOr && hasOtherMacro) ? macros : std::vector<llvm::StringRef>();
}

size_t conditionOver(const Files &files, const FileIndex &index, int branch) {
  size_t hash = 0;
  for (; branch >= 0;
       branch = index.branches[branch].previous >= 0 ? index.branches[branch].previous : index.branches[branch].parent)
    if (!index.branches[branch].isIncludeGuard)
      hash = llvm::hash_combine(hash,
                                llvm::StringRef(files.text(index.directives[index.branches[branch].directive].span)));
  return hash;
}

std::vector<Edge> edgesOf(const Files &files, Path file) {
  const FileIndex &index = indexOf(files, file);
  std::vector<Edge> edges;
  for (const FileIndex::IncludeName &include : index.includes) {
    if (include.isProbe)
      continue;
    const HeaderInfo &header = describeHeader(include.name);
    Edge &edge = edges.emplace_back(Edge{include.name, llvm::sys::path::filename(include.name), &header,
                                         index.conditionalOf(include.branch) >= 0,
                                         include.isAngled && header.origin == HeaderOrigin::Toolkit,
                                         conditionOver(files, index, include.branch), index.wordsOver(include.branch)});
    for (int branch = include.branch; branch >= 0 && edge.deadMacros.empty(); branch = index.branches[branch].parent)
      edge.deadMacros = deadMacrosIn(files, index.directives[index.branches[branch].directive]);
  }
  return edges;
}

} // namespace

IncludeGraph::IncludeGraph(const Files &files, const PlannedUnit &unit, const WordSet &defined)
    : closure_(unit.closure), vertices_(unit.closure.size()) {
  llvm::DenseMap<llvm::StringRef, llvm::SmallVector<unsigned, 1>> byName(closure_.size());
  numbers_.reserve(closure_.size());
  for (const auto &[number, file] : llvm::enumerate(closure_)) {
    byName[file.name()].push_back(number);
    numbers_[&file.str()] = number;
  }
  const auto isDefined = [&](llvm::StringRef macro) {
    return defined.contains(macro) || llvm::any_of(unit.job.defines, [&](const std::string &each) {
             return macroOf(each) == std::string_view(macro);
           });
  };

  std::vector<std::vector<std::pair<unsigned, const Edge *>>> targets(closure_.size());
  for (const auto &[number, file] : llvm::enumerate(closure_))
    for (const Edge &edge : files.derived(file, edgesOf))
      if (const auto named = byName.find(edge.fileName); named != byName.end())
        for (const unsigned target : named->second) {
          targets[number].emplace_back(target, &edge);
          vertices_[target].includers.push_back({static_cast<unsigned>(number), &edge});
        }

  const auto spread = [&](bool Vertex::*mark, llvm::function_ref<bool(const Edge &)> isTaken) {
    // The closure starts with the unit's file and those that the command line includes. One that no name leads to came
    // by a way not seen here.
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
  spread(&Vertex::isLive,
         [&](const Edge &edge) { return edge.deadMacros.empty() || llvm::any_of(edge.deadMacros, isDefined); });
  spread(&Vertex::isSure, [&](const Edge &edge) {
    return !edge.isConditional && !edge.isToolkit && byName.at(edge.fileName).size() == 1;
  });

  for (const auto &[file, vertex] : llvm::zip(closure_, vertices_)) {
    if (vertex.isLive)
      live_.push_back(file);
    for (const Edge &edge : vertex.isSure ? std::span(files.derived(file, edgesOf)) : std::span<const Edge>())
      if (!edge.isConditional && (edge.isToolkit || !byName.contains(edge.fileName))) {
        sureOutside_.emplace_back(file, edge.name);
        toolkitMacros_.insert(edge.header->macros.begin(), edge.header->macros.end());
        hasUnknownHeader_ |=
            edge.header->origin != HeaderOrigin::Toolkit && edge.header->origin != HeaderOrigin::System;
      }
  }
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

IncludeGraph::Gates IncludeGraph::gatesOf(Path header) const {
  Gates gates;
  llvm::SmallDenseSet<size_t, 16> conditions;
  for (const unsigned number : unsureWaysTo(header))
    for (const Includer &includer : vertices_[number].includers)
      if (vertices_[includer.number].isLive && includer.edge->isConditional &&
          conditions.insert(includer.edge->condition).second) {
        gates.words.insert_range(includer.edge->words);
        gates.identity += includer.edge->condition;
      }
  return gates;
}

std::vector<std::string> IncludeGraph::namesLeadingTo(Path header) const {
  std::vector<std::string> names;
  for (const unsigned number : unsureWaysTo(header))
    names.emplace_back(closure_[number].name());
  return names;
}

} // namespace culift
