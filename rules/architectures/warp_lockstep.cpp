#include "code/block_edits.h"
#include "code/effects.h"
#include "knowledge/releases.h"
#include "rules/architectures/raise_hazards.h"
#include "rules/rule.h"
#include "rules/warp_calls/convergence.h"

namespace culift::rules {
namespace {

using Kind = Node::Kind;

/// The statement of a block that a lane goes through whether or not it takes part, with the test that decides that.
struct Step {
  const Node *statement = nullptr;
  const Node *guard = nullptr;
  const Node *assignment = nullptr;
  bool isInBlock = false;
};

bool isLoopBody(const NodePath &path, size_t level) {
  return path[level - 1]->kind == Kind::Loop && path[level] == &path[level - 1]->children.back();
}

std::optional<Step> stepAround(const NodePath &path) {
  size_t level = path.size() - 1;
  while (level > 1 && path[level - 1]->kind != Kind::Block && path[level - 1]->kind != Kind::If &&
         !isLoopBody(path, level))
    --level;
  Step step{path[level], nullptr, path[level]};
  const bool isBraced = level > 2 && path[level - 1]->kind == Kind::Block && path[level - 1]->children.size() == 1;
  if (const Node *branch = path[level - 1 - isBraced]; branch->kind == Kind::If) {
    if (branch->children.size() != 2 || path[level] == branch->children.data() ||
        !isFreeOfEffects(branch->children[0]) || !isWrittenOut(branch->children[0]))
      return std::nullopt;
    step = {branch, branch->children.data(), path[level]};
    level -= 1 + isBraced;
  }
  step.isInBlock = path[level - 1]->kind == Kind::Block;
  return (step.isInBlock || isLoopBody(path, level)) && isWrittenOut(*step.statement) ? std::optional(step)
                                                                                      : std::nullopt;
}

/// The outermost branch around a step that may take only part of a warp, where a full barrier must not stand.
std::optional<Divergence> partingAround(const Convergence &convergence, const Node &statement) {

  for (const Divergence &each : convergence.around(statement)) {
    if (each.kind != Divergence::Kind::Then && each.kind != Divergence::Kind::Else)
      continue;
    // Code that counts on lockstep picks its warp so, even where the index comes from a caller that is not known.
    const Node &test = each.node->children[0];
    if (test.kind != Kind::Binary || test.text != "<" ||
        (test.children[1].text != "warpSize" && test.children[1].value.value_or(1) % kWarpSize != 0))
      return each;
  }
  return std::nullopt;
}

const Node *statementAfter(const NodePath &path, const Node &statement) {
  const Node &parent = **std::prev(llvm::find(path, &statement));
  return parent.kind == Kind::Block && &statement != &parent.children.back() ? &statement + 1 : nullptr;
}

/// Every step reads, waits for all lanes to have read, writes, and waits again.
std::optional<Fix> withBarriers(const Files &files, const Convergence &convergence, const LockstepExchange &exchange) {
  Fix fix{"put __syncwarp() between the steps", {}, {"all lanes of the warp that are still running come to each step"}};
  std::map<const Node *, std::pair<Step, std::vector<const Node *>>> steps;
  std::set<const Node *> branches;
  for (const NodePath &write : exchange.writes) {
    const std::optional<Step> step = stepAround(write);
    if (!step || !assignedBy(*step->assignment))
      return std::nullopt;
    const std::optional<Divergence> parting =
        step->isInBlock ? partingAround(convergence, *step->statement) : std::nullopt;
    const Node &whole = parting ? *parting->node : *step->statement;
    const Node *next = statementAfter(write, whole);
    if (next && isToolkitCall(*next, "__syncthreads") &&
        llvm::none_of(exchange.reads, [&](const NodePath &read) { return llvm::is_contained(read, &whole); }))
      continue;
    if (parting) {
      if (!parting->isInBlock || !isWrittenOut(whole) || holds(whole, Kind::Loop) || holds(whole, Kind::Call))
        return std::nullopt;
      fix.assume("the lanes that enter a branch together run its statements together");
      if (const Span site = withSemicolon(files, whole.site); branches.insert(&whole).second) {
        if (llvm::none_of(branches, [&](const Node *other) { return other + 1 == &whole; }))
          fix.edits.push_back(insertBefore(files, site, {"__syncwarp();"}));
        fix.edits.push_back(insertAfter(files, site, {"__syncwarp();"}));
      }
      continue;
    }
    auto &[known, reads] = steps.try_emplace(step->statement, *step, std::vector<const Node *>()).first->second;
    const Node &target = *assignedBy(*write.back());
    step->assignment->walk([&](const Node &node) {
      if (node.kind == Kind::Subscript && mentions(node.children[0], *exchange.variable) &&
          files.text(node.site) != files.text(target.site))
        reads.push_back(&node);
    });
  }
  for (const auto &[step, reads] : llvm::make_second_range(steps)) {
    const Span statement = withSemicolon(files, step.statement->site);
    if (reads.empty()) {
      fix.edits.push_back(step.isInBlock
                              ? insertAfter(files, statement, {"__syncwarp();"})
                              : Edit{statement, fmt::format("{{ {} __syncwarp(); }}", files.text(statement))});
      continue;
    }
    if (reads.size() > 1 || !isWrittenOut(*reads.front()))
      return std::nullopt;
    const Span read = reads.front()->span;
    const std::string name = unusedName(files, exchange.function->span, "other");
    std::string rest(files.text(statement));
    rest.replace(read.offset - statement.offset, read.length, name);
    const std::string value = step.guard ? fmt::format("({}) ? {} : {}[0]", files.text(step.guard->span),
                                                       files.text(read), lastName(exchange.variable->name))
                                         : std::string(files.text(read));
    fix.edits.push_back(
        {statement, fmt::format("{{ const auto {} = {}; __syncwarp(); {} __syncwarp(); }}", name, value, rest)});
  }
  llvm::sort(fix.edits);
  return fix;
}

std::vector<Finding> check(const Project &project) {
  std::vector<Finding> findings;
  std::set<std::tuple<Span, std::string, Condition>> seen; // A header's are met in each unit.
  for (const Unit &unit : project.sources.units) {
    std::optional<Convergence> convergence;
    for (const LockstepExchange &exchange : findLockstepExchanges(project.files, unit)) {
      const std::string name(lastName(exchange.variable->name));
      if (!seen.emplace(exchange.reads.front().back()->site, name, unit.condition).second)
        continue;
      Finding finding{.severity = Severity::Warning,
                      .span = exchange.reads.front().back()->site,
                      .subject = name,
                      .message = fmt::format("lanes read each other's writes to the volatile '{}' with no barrier "
                                             "between, which needs a warp in lockstep; "
                                             "from sm_{} on, put __syncwarp() there",
                                             name, kFirstWithoutLockstep)};
      for (const NodePath &read : llvm::drop_begin(exchange.reads))
        finding.related.push_back({read.back()->site, "and here"});
      if (!convergence)
        convergence.emplace(project.sources, unit, Convergence::Trust::All);
      finding.fix = withBarriers(project.files, *convergence, exchange);
      if (!finding.fix)
        finding.decline("the steps are not plain statements",
                        "in each, read into a local, call __syncwarp(), write, and call it again");
      findings.push_back(finding.under(unit.condition));
    }
  }
  return findings;
}

} // namespace

Rule warpLockstep() { return {check}; }

} // namespace culift::rules
