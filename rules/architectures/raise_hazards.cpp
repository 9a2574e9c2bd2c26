#include "rules/architectures/raise_hazards.h"

#include "code/effects.h"
#include "knowledge/releases.h"
#include "text/file_index.h"
#include "text/tokens.h"

namespace culift {
namespace {

using Kind = Node::Kind;

bool isSharedMemory(const Unit &unit, const Function &function, const Node &name, int depth = 0) {
  const Variable *variable = variableOf(function, name);
  if (!variable)
    return llvm::any_of(unit.variables, [&](const Variable &each) {
      return each.firstDeclaration == name.declaration && each.storage == Variable::Storage::Shared;
    });
  // No caller hands a helper volatile global memory to index by lane.
  if (variable->storage == Variable::Storage::Shared ||
      (variable->storage == Variable::Storage::Parameter && function.space != Function::Space::Kernel))
    return true;
  const Node *value = depth < 4 ? initializerOf(function, *variable) : nullptr;
  return value && holds(*value, [&](const Node &node) {
           return node.kind == Kind::Name && node.declaration && isSharedMemory(unit, function, node, depth + 1);
         });
}

/// Follows one variable through a function in the order of evaluation.
class ExchangeFinder {
public:
  ExchangeFinder(const Files &files, LockstepExchange &found) : files_(files), found_(found) {}

  void visit(const Node &node) {
    path_.push_back(&node);
    if (const Node *target = assignedBy(node); target && isElement(*target)) {
      for (const Node &operand : llvm::drop_begin(node.children))
        visit(operand);
      written_.insert(indexOf(*target));
      add(found_.writes);
    } else if (isElement(node)) {
      // What a lane reads back at the index that it wrote is its own.
      if (!written_.empty() && written_ != std::set{indexOf(node)})
        add(found_.reads);
    } else if (node.kind == Kind::Call && behaviourOf(node) == Behaviour::Cooperates) {
      written_.clear();
    } else {
      for (int round = node.kind == Kind::Loop && ++depth_ < 4 ? 2 : 1; round > 0; --round)
        for (const Node &child : node.children)
          visit(child);
      depth_ -= node.kind == Kind::Loop;
      // cooperative_groups::sync and the project's own barriers.
      if (node.kind == Kind::Call && !isFreeOfEffects(node) && !mentions(node, *found_.variable))
        written_.clear();
    }
    path_.pop_back();
  }

private:
  bool isElement(const Node &node) const {
    return node.kind == Kind::Subscript && node.children.size() == 2 &&
           withoutCasts(node.children[0]).declaration == found_.variable->firstDeclaration;
  }

  std::string indexOf(const Node &element) const {
    std::string text;
    element.children[1].walk([&](const Node &node) { text += node.value ? std::to_string(*node.value) : node.text; });
    return text.empty() ? std::string(files_.text(element.site)) : text;
  }

  void add(std::vector<NodePath> &paths) const {
    if (!llvm::is_contained(paths, path_))
      paths.push_back(path_);
  }

  const Files &files_;
  LockstepExchange &found_;
  NodePath path_;
  std::set<std::string> written_;
  int depth_ = 0;
};

/// `#if __CUDA_ARCH__ < 600` around a stand-in is meant to match nothing one day. A list of cases is not.
bool listsCases(const Files &files, Span group) {
  const FileIndex &index = indexOf(files, group.file);
  const int first = index.branchAt(group.end());
  return first >= 0 && (index.branches[first].next >= 0 ||
                        llvm::any_of(tokensIn(files, group), [](const Token &token) { return token.text == "=="; }));
}

} // namespace

std::vector<LockstepExchange> findLockstepExchanges(const Files &files, const Unit &unit) {
  std::vector<LockstepExchange> found;
  if (!unit.formerArchitecture || unit.formerArchitecture >= kFirstWithoutLockstep)
    return found;
  for (const Function &function : unit.functions) {
    if (function.space == Function::Space::Host)
      continue;
    for (const Variable &variable :
         llvm::concat<const Variable>(function.parameters, function.locals, unit.variables)) {
      const bool isVolatile = variable.type.isVolatile || llvm::StringRef(variable.type.name).contains("volatile") ||
                              llvm::StringRef(variable.writtenType).contains("volatile");
      if (!isVolatile ||
          !isSharedMemory(unit, function,
                          {.kind = Kind::Name, .text = variable.name, .declaration = variable.firstDeclaration}))
        continue;
      LockstepExchange exchange{&function, &variable};
      ExchangeFinder(files, exchange).visit(function.body);
      if (!exchange.reads.empty())
        found.push_back(std::move(exchange));
    }
  }
  return found;
}

std::vector<ChangedBranch> findChangedBranches(const Files &files, const Unit &unit) {
  std::map<Span, std::map<int, const ArchitectureChoice *>> groups;
  for (const ArchitectureChoice &choice : unit.architectureChoices)
    groups[choice.group].try_emplace(choice.architecture, &choice);
  std::vector<ChangedBranch> changed;
  for (auto &[group, choices] : groups) {
    const ArchitectureChoice *former = choices[unit.formerArchitecture], *host = choices[0];
    for (const int architecture : unit.architectures) {
      const ArchitectureChoice *now = choices[architecture];
      if (!former || !now || !former->branch || now->branch == former->branch)
        continue;
      const bool partsFromHost = host && host->isSeenByHost && host->branch == former->branch && now->branch;
      if (partsFromHost || (!now->branch && listsCases(files, group))) {
        changed.push_back({group, architecture, partsFromHost});
        break;
      }
    }
  }
  return changed;
}

std::vector<std::string> assumptionsOfRaising(const Files &files, const Unit &unit) {
  std::vector<std::string> assumptions;
  if (const std::vector<LockstepExchange> found = findLockstepExchanges(files, unit); !found.empty())
    assumptions.emplace_back("no code needs a warp in lockstep (see warp-lockstep)");
  if (!findChangedBranches(files, unit).empty())
    assumptions.emplace_back("the tests of __CUDA_ARCH__ suit the new architecture (see architecture-branch)");
  return assumptions;
}

} // namespace culift
