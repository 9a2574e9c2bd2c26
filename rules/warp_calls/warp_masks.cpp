#include "rules/warp_calls/warp_masks.h"

#include "code/block_edits.h"
#include "code/effects.h"
#include "code/syntax_queries.h"
#include "code/token_brackets.h"
#include "program/unit_headers.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

using Kind = Node::Kind;

constexpr std::string_view kFullMask = "0xffffffffu";
constexpr std::string_view kActiveMask = "__activemask()";

std::string_view whyApart(const Divergence &divergence) {
  switch (divergence.kind) {
  case Divergence::Kind::Entry:
    return "the function may be called by part of a warp";
  case Divergence::Kind::Body:
    return divergence.node->kind == Kind::Loop ? "lanes may leave the loop at different times"
                                               : "only some lanes may run this code";
  case Divergence::Kind::After:
    return "some lanes may have left before the call";
  default:
    return "the call is in a branch that only some lanes may take";
  }
}

WarpMask activeLanes(std::string_view why) {
  return {
      std::string(kActiveMask), {}, fmt::format("the lanes that belong together arrive together, although {}", why)};
}

/// Whether a second evaluation is sure to give the same answer: another warp may write to memory in between.
bool canBeRepeated(const Function &function, const Node &condition) {
  return isFreeOfEffects(condition) && !holds(condition, [&](const Node &node) {
           if (node.kind == Kind::Name && node.declaration && !node.value) {
             const Variable *variable = variableOf(function, node);
             if (!variable)
               return !llvm::is_contained(function.templateParameters, node.text);
             return variable->type.isPointer() || variable->type.isReference ||
                    variable->storage == Variable::Storage::Shared;
           }
           return node.kind == Kind::Declaration || node.kind == Kind::Other || node.kind == Kind::Empty;
         });
}

} // namespace

bool WarpMask::isFull() const { return expression == kFullMask; }

std::string WarpMasks::nameFor(const Function &function, Span place, const std::string &value) {
  std::set<std::string> &taken = takenNames_[function.span];
  std::string &name = names_[{place, value}];
  if (name.empty())
    name = unusedName(project_.files, function.span, "activeLanes",
                      [&](const std::string &candidate) { return taken.contains(candidate); });
  taken.insert(name);
  return name;
}

/// The lanes that will take a branch are known exactly if all of them vote on its condition first.
std::optional<WarpMask> WarpMasks::voteOnCondition(const Function &function, std::span<const Divergence> around) {
  const Divergence &divergence = around.back();
  const Node &branch = *divergence.node;
  if (branch.kind != Kind::If || !divergence.isInBlock || !isWrittenOut(branch) ||
      !canBeRepeated(function, branch.children[0]) ||
      (divergence.kind == Divergence::Kind::After && (branch.children.size() > 2 || !alwaysLeaves(branch.children[1]))))
    return std::nullopt;
  const std::vector<Token> tokens = tokensIn(project_.files, branch.span);
  const std::optional<size_t> close = closingBracket(tokens, 1);
  if (!close || tokens[1].text != "(" || std::any_of(&tokens[1], &tokens[*close], std::mem_fn(&Token::inDirective)))
    return std::nullopt;
  WarpMask mask = derive(function, around.first(around.size() - 1));

  std::string condition(project_.files.text(tokens[2].span.through(tokens[*close - 1].span)));
  const Node &test = branch.children[0];
  if (divergence.kind != Divergence::Kind::Then)
    condition = fmt::format("!({})", condition);
  else if (test.type.name != "bool" &&
           !llvm::is_contained({"<", ">", "<=", ">=", "==", "!=", "&&", "||", "!"}, test.text))
    condition = fmt::format("({}) != 0", condition);
  const std::string value = fmt::format("__ballot_sync({}, {})", mask.expression, condition);
  mask.expression = nameFor(function, branch.span, value);
  mask.declarations.push_back(
      insertBefore(project_.files, branch.span, {fmt::format("const unsigned {} = {};", mask.expression, value)}));
  if (mask.assumption.empty())
    mask.assumption =
        fmt::format("no lane reads from one that the vote on the condition leaves out, since {}", whyApart(divergence));
  return mask;
}

WarpMask WarpMasks::sampleAtStart(const Function &function, const Divergence &divergence) {
  WarpMask mask = activeLanes(whyApart(divergence));
  mask.sampledIn = divergence;
  const Node &node = *divergence.node;
  const auto declaration = [&](Span place) {
    mask.expression = nameFor(function, place, mask.expression);
    return fmt::format("const unsigned {} = {};", mask.expression, kActiveMask);
  };
  if (divergence.kind == Divergence::Kind::After) {
    if (divergence.isInBlock && isWrittenOut(node)) {
      const Span statement = withSemicolon(project_.files, node.site);
      mask.declarations = {insertAfter(project_.files, statement, {declaration(statement.atEnd())})};
    }
    return mask;
  }
  const Node *block = &node;
  if (divergence.kind == Divergence::Kind::Then)
    block = &node.children[1];
  else if (divergence.kind != Divergence::Kind::Entry && !node.children.empty())
    block = &node.children.back();
  if (divergence.kind != Divergence::Kind::Expression && node.kind != Kind::Switch && block->kind == Kind::Block &&
      isWrittenOut(*block) && !holds(*block, Kind::Label))
    mask.declarations = {insertAtTop(project_.files, *block, {declaration(block->span)})};
  return mask;
}

WarpMask WarpMasks::derive(const Function &function, std::span<const Divergence> around) {
  if (around.empty())
    return {std::string(kFullMask)};
  if (std::optional<WarpMask> exact = voteOnCondition(function, around))
    return std::move(*exact);
  return sampleAtStart(function, around.back());
}

/// __activemask() names only the lanes that are there already, so those that belong together first wait for each other.
void WarpMasks::gatherLanes(const Unit &unit, const Function &function, const Divergence &divergence,
                            std::set<const Node *> &gathered, std::vector<Edit> &edits) {
  if (divergence.kind == Divergence::Kind::Entry)
    for (const CallSite &site : callsOf(unit, function))
      gatherLanesBefore(unit, *site.caller, site.path, gathered, edits);
  else
    for (const NodePath &path : pathsTo(function.body, [&](const Node &node) { return &node == divergence.node; }))
      gatherLanesBefore(unit, function, path, gathered, edits);
}

void WarpMasks::gatherLanesBefore(const Unit &unit, const Function &function, const NodePath &path,
                                  std::set<const Node *> &gathered, std::vector<Edit> &edits) {
  size_t level = path.size() - 1;
  while (level > 1 && (path[level - 1]->kind != Kind::Block || !isWrittenOut(*path[level - 1])))
    --level;
  const Node &statement = *path[level];
  const Convergence &convergence = units_.at({&unit, Convergence::Trust::All});
  if (!convergence.mayStraggle(statement) || !gathered.insert(&statement).second)
    return;

  const WarpMask mask = derive(function, convergence.around(statement));
  if (mask.sampledIn)
    gatherLanes(unit, function, *mask.sampledIn, gathered, edits);
  const auto isInReach = [&](const Edit &each) { return isCompiledWith(function, statement.site, each.span); };
  if (mask.expression == kActiveMask || function.space == Function::Space::HostDevice || statement.kind == Kind::Case ||
      statement.kind == Kind::Label || !llvm::all_of(mask.declarations, isInReach))
    return;
  llvm::append_range(edits, mask.declarations);
  edits.push_back(insertBefore(project_.files, statement.site,
                               {fmt::format("__syncwarp({});", mask.isFull() ? "" : mask.expression)}));
}

/// Whether a declaration exists whenever the call does, and is kept from the host as the call may be.
bool WarpMasks::isCompiledWith(const Function &function, Span call, Span declaration) {
  const Branches ofCall = branchesAt(project_.files, call);
  const Branches ofDeclaration = branchesAt(project_.files, declaration);
  return function.space == Function::Space::HostDevice ? ofCall == ofDeclaration : implies(ofCall, ofDeclaration);
}

WarpMask WarpMasks::maskFor(const std::vector<WarpCallUse> &uses) {
  WarpMask mask = maskFor(uses, Convergence::Trust::All);
  const auto lacksHeader = [&](const WarpCallUse &use) { return headersOf(project_, *use.unit).hasUnknown; };
  // Such a name is nearly always a constant, so the full mask stays.
  if (mask.isFull() && std::ranges::any_of(uses, lacksHeader) &&
      !maskFor(uses, Convergence::Trust::WholeWarps).isFull())
    mask.assumption = "the names from headers that could not be read have one value in all lanes";
  if (mask.isFull() && !maskFor(uses, Convergence::Trust::UnknownNames).isFull())
    mask.assumption +=
        std::string(mask.assumption.empty() ? "" : ", and that ") + "the width of a block is a multiple of 32";
  return mask;
}

WarpMask WarpMasks::maskFor(const std::vector<WarpCallUse> &uses, Convergence::Trust trust) {
  struct Reading {
    const Unit *unit = nullptr;
    const Function *function = nullptr;
    std::vector<Divergence> around;
    bool isCalled = false;
  };
  std::vector<Reading> readings;
  bool isInMacro = false;
  for (const auto &[unit, call] : uses) {
    const Function *function = call->function < 0 ? nullptr : &unit->functions[call->function];
    const std::vector<NodePath> paths = function ? pathsToCall(*function, *call) : std::vector<NodePath>();
    if (paths.empty() || !function->complete)
      return activeLanes("the code around the call could not be read");
    isInMacro |= !function->span.contains(call->span);
    const Convergence &convergence = units_.try_emplace({unit, trust}, project_.sources, *unit, trust).first->second;
    for (const NodePath &path : paths) {
      Reading &reading = readings.emplace_back(unit, function, convergence.around(*path.back()),
                                               convergence.hasKnownCallers(*function));
      // A variable declared in a loop's body is out of reach in its condition.
      if (!reading.around.empty() && reading.around.back().node->kind == Kind::Loop &&
          reading.around.back().kind == Divergence::Kind::Body &&
          !llvm::is_contained(path, &reading.around.back().node->children.back()))
        reading.around.back().kind = Divergence::Kind::Expression;
    }
  }
  // A unit that includes a helper without calling it says nothing about how it is called.
  const std::vector<Reading> all = readings;
  std::erase_if(readings, [&](const Reading &each) {
    return each.around.empty() || (!each.isCalled && std::ranges::any_of(all, [&](const Reading &other) {
             return other.isCalled && other.function->span == each.function->span;
           }));
  });
  if (readings.empty())
    return {std::string(kFullMask)};
  const Reading &deepest =
      *std::ranges::max_element(readings, {}, [](const Reading &each) { return each.around.size(); });
  const auto isInReach = [&](const Edit &declaration) {
    return isCompiledWith(*deepest.function, uses.front().reference->span, declaration.span);
  };
  WarpMask mask = isInMacro ? activeLanes("the macro is used where only some lanes may arrive")
                            : derive(*deepest.function, deepest.around);
  if (!llvm::all_of(mask.declarations, isInReach))
    mask = activeLanes(whyApart(deepest.around.back()));
  if (trust != Convergence::Trust::All)
    return mask;

  std::set<const Node *> gathered;
  std::vector<Edit> barriers;
  for (const Reading &reading : readings)
    if (const std::optional<Divergence> sampledIn = mask.expression == kActiveMask
                                                        ? reading.around.back()
                                                        : derive(*reading.function, reading.around).sampledIn)
      gatherLanes(*reading.unit, *reading.function, *sampledIn, gathered, barriers);
  for (const Edit &edit : barriers)
    if (!llvm::is_contained(mask.declarations, edit))
      mask.declarations.push_back(edit);
  return mask;
}

} // namespace culift
