#include "code/call_statement.h"

#include "code/effects.h"
#include <algorithm>
#include <set>

#include <llvm/ADT/StringRef.h>

namespace culift {
namespace {

using Kind = Node::Kind;
using Use = CallStatement::Use;

bool isStatus(const Node &node) {
  return node.type.name == "cudaError" || node.type.name == "cudaError_t" || isToolkitCall(node, "cudaGetLastError") ||
         isToolkitCall(node, "cudaPeekAtLastError");
}

bool isStatementOf(const Node &parent, const Node &child) {
  if (parent.kind == Kind::If)
    return &child != &parent.children.front();
  const bool endsWithStatement = parent.kind == Kind::Loop || parent.kind == Kind::Switch ||
                                 parent.kind == Kind::Case || parent.kind == Kind::Label;
  return parent.kind == Kind::Block || (endsWithStatement && &child == &parent.children.back());
}

bool isSuccess(const Node &node) { return node.text == "cudaSuccess" || node.value == 0; }

/// "call", or "call != cudaSuccess" either way round.
bool testsFailure(const Node &condition, const Node &call) {
  if (condition.kind != Kind::Binary || condition.text != "!=")
    return &withoutCasts(condition) == &call;
  const Node &left = withoutCasts(condition.children[0]);
  const Node &right = withoutCasts(condition.children[1]);
  return (&left == &call && isSuccess(right)) || (&right == &call && isSuccess(left));
}

/// Decides whether the expansion of a macro does anything of its own while all goes well.
class CheckingMacro {
public:
  CheckingMacro(const Node &call, Span scratch) : call_(call), own_({scratch}) {}

  bool onlyChecks(const Node &node) {
    if (&node == &call_)
      return true;
    if (node.kind == Kind::Variable)
      own_.insert(node.declaration);
    const auto isOutcome = [&](const Node &each) {
      return &each == &call_ || isStatus(each) || (each.declaration && own_.contains(each.declaration));
    };
    if ((node.kind == Kind::If || node.kind == Kind::Conditional) && holds(node.children[0], isOutcome))
      return onlyChecks(node.children[0]) && (node.kind == Kind::Conditional || node.children.size() == 2);
    if (const Node *target = assignedBy(node); target && !own_.contains(target->declaration))
      return false;
    if (node.kind == Kind::Call && !holds(node, isOutcome))
      return false;
    if (node.kind == Kind::Call && node.text.starts_with("cuda") && !node.declaration &&
        !node.text.ends_with("LastError"))
      return false;
    return node.kind != Kind::Launch && node.kind != Kind::Return &&
           std::ranges::all_of(node.children, [&](const Node &child) { return onlyChecks(child); });
  }

private:
  const Node &call_;
  std::set<Span> own_;
};

} // namespace

Use useOf(const Node &statement, const Node &call, Span scratch) {
  const Node &plain = withoutCasts(statement);
  const auto isCall = [&](const Node &node) { return &withoutCasts(node) == &call; };
  if (&plain == &call)
    return Use::Ignored;
  if (!isWrittenOut(statement))
    return CheckingMacro(call, scratch).onlyChecks(statement) ? Use::Checked : Use::Other;
  if (plain.kind == Kind::If)
    return plain.children.size() == 2 && testsFailure(plain.children[0], call) ? Use::Checked : Use::Other;
  if (plain.kind == Kind::Call && plain.children.size() > 1 && isCall(plain.children[1])) {
    const auto isLabel = [](const Node &each) { return each.kind == Kind::Literal || each.value.has_value(); };
    return std::all_of(plain.children.begin() + 2, plain.children.end(), isLabel) ? Use::Checked : Use::Other;
  }
  const Node &store = plain.kind == Kind::Declaration && plain.children.size() == 1 ? plain.children[0] : plain;
  const bool stores = store.kind == Kind::Variable || store.kind == Kind::Return ||
                      (store.text == "=" && store.children[0].kind == Kind::Name);
  return stores && !store.children.empty() && isCall(store.children.back()) ? Use::Stored : Use::Other;
}

CallStatement CallStatement::withIdleBranches() const {
  CallStatement outer = *this;
  for (CallStatement wider = *this; wider.path.size() > 2; outer = wider.node().kind == Kind::If ? wider : outer) {
    const Node &parent = wider.parent();
    const bool isIdle = parent.kind == Kind::If ? parent.children.size() == 2 && isFreeOfEffects(parent.children[0])
                                                : parent.kind == Kind::Block && parent.children.size() == 1;
    if (!isIdle)
      break;
    wider.path.pop_back();
  }
  return outer;
}

CallStatement statementOf(const NodePath &pathToCall, Span scratch) {
  CallStatement statement = {.path = pathToCall, .call = pathToCall.back()};
  while (statement.path.size() > 2 &&
         !(isStatementOf(statement.parent(), statement.node()) && isWrittenOut(statement.parent())))
    statement.path.pop_back();
  // A macro may expand to several statements.
  if (std::ranges::count(statement.parent().children, statement.node().site, &Node::site) == 1)
    statement.use = useOf(statement.node(), *statement.call, scratch);
  return statement;
}

bool testsStatus(const Node &condition) {
  return holds(condition, isStatus) && !holds(condition, [](const Node &node) {
           if (node.kind == Kind::Call)
             return !isToolkitCall(node, "cudaGetLastError") && !isToolkitCall(node, "cudaPeekAtLastError");
           return node.kind == Kind::Subscript || node.kind == Kind::Member ||
                  (node.kind == Kind::Unary && node.text == "*") ||
                  (node.kind == Kind::Name && node.declaration && !isStatus(node));
         });
}

} // namespace culift
