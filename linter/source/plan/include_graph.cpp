#include "source/plan/include_graph.h"

#include "knowledge/toolkit_headers.h"
#include "text/tokens.h"

#include <llvm/Support/Path.h>

namespace culift {
namespace {

struct Edge {
  llvm::StringRef name, fileName;
  bool isConditional = false;
  bool isToolkit = false;
  std::vector<llvm::StringRef> deadMacros; ///< It is read only if one of these is defined.
};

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

std::vector<Edge> edgesOf(const Files &files, Path file) {
  const FileIndex &index = indexOf(files, file);
  std::vector<Edge> edges;
  for (const FileIndex::Directive &directive : index.directives) {
    const llvm::StringRef name = includedName(files, directive);
    if (name.empty())
      continue;
    Edge &edge = edges.emplace_back(
        Edge{name, llvm::sys::path::filename(name), index.isConditional(directive.span.offset),
             files.text(directive.operands).starts_with('<') && describeHeader(name).origin == HeaderOrigin::Toolkit});
    for (int branch = directive.branch; branch >= 0 && edge.deadMacros.empty(); branch = index.branches[branch].parent)
      edge.deadMacros = deadMacrosIn(files, index.directives[index.branches[branch].directive]);
  }
  return edges;
}

} // namespace

llvm::StringRef includedName(const Files &files, const FileIndex::Directive &directive) {
  const llvm::StringRef operands = directive.keyword.starts_with("include") ? files.text(directive.operands) : "";
  return operands.starts_with('<') || operands.starts_with('"')
             ? operands.drop_front().take_until([](char c) { return c == '>' || c == '"'; })
             : "";
}

IncludeGraph::IncludeGraph(const Files &files, const PlannedUnit &unit, const WordSet &defined)
    : closure_(unit.closure), vertices_(unit.closure.size()) {
  for (const auto &[number, file] : llvm::enumerate(closure_))
    byName_[file.name()].push_back(number);
  const auto isDefined = [&](llvm::StringRef macro) {
    return defined.contains(macro) || llvm::any_of(unit.job.defines, [&](const std::string &each) {
             return macroOf(each) == std::string_view(macro);
           });
  };

  std::vector<std::vector<std::pair<unsigned, const Edge *>>> targets(closure_.size());
  for (const auto &[number, file] : llvm::enumerate(closure_))
    for (const Edge &edge : files.derived(file, edgesOf))
      if (const auto named = byName_.find(edge.fileName); named != byName_.end())
        for (const unsigned target : named->second) {
          targets[number].emplace_back(target, &edge);
          vertices_[target].includers.emplace_back(number, edge.isConditional);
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
    return !edge.isConditional && !edge.isToolkit && byName_.at(edge.fileName).size() == 1;
  });

  for (const auto &[file, vertex] : llvm::zip(closure_, vertices_)) {
    if (vertex.isLive)
      live_.push_back(file);
    for (const Edge &edge : vertex.isSure ? std::span(files.derived(file, edgesOf)) : std::span<const Edge>())
      if (!edge.isConditional && (edge.isToolkit || !byName_.contains(edge.fileName)))
        sureOutside_.emplace_back(file, edge.name);
  }
}

std::set<std::string_view> IncludeGraph::toolkitMacros() const {
  std::set<std::string_view> macros;
  for (const llvm::StringRef header : llvm::make_second_range(sureOutside_))
    macros.insert(describeHeader(header).macros.begin(), describeHeader(header).macros.end());
  return macros;
}

bool IncludeGraph::hasUnknownHeader() const {
  return llvm::any_of(llvm::make_second_range(sureOutside_), [](llvm::StringRef header) {
    return !llvm::is_contained({HeaderOrigin::Toolkit, HeaderOrigin::System}, describeHeader(header).origin);
  });
}

bool IncludeGraph::isProjectHeader(llvm::StringRef include) const {
  return llvm::any_of(byName_.lookup(llvm::sys::path::filename(include)),
                      [&](unsigned number) { return closure_[number].str().ends_with(include); });
}

unsigned IncludeGraph::numberOf(Path file) const {
  return *llvm::find_if(byName_.at(file.name()), [&](unsigned number) { return closure_[number] == file; });
}

bool IncludeGraph::isSurelyRead(Path file) const { return vertices_[numberOf(file)].isSure; }

std::set<Path> IncludeGraph::gatesOf(Path header) const {
  std::set<Path> gates;
  std::vector<bool> isSeen(vertices_.size());
  for (std::vector pending{numberOf(header)}; !pending.empty();) {
    const Vertex &vertex = vertices_[pending.back()];
    pending.pop_back();
    if (vertex.isSure)
      continue;
    for (const auto &[includer, isConditional] : vertex.includers) {
      if (isConditional)
        gates.insert(closure_[includer]);
      if (!isSeen[includer])
        pending.push_back(includer);
      isSeen[includer] = true;
    }
  }
  return gates;
}

} // namespace culift
