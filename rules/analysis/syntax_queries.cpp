#include "rules/analysis/syntax_queries.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>

namespace culift {
namespace {

using Kind = Node::Kind;

void collectPaths(const Node &node, NodeTest test, NodePath &path, std::vector<NodePath> &found) {
  path.push_back(&node);
  if (test(node))
    found.push_back(path);
  for (const Node &child : node.children)
    collectPaths(child, test, path, found);
  path.pop_back();
}

bool onlyComputes(const Node &call) {
  const std::string_view name = lastName(call.text);
  return !call.declaration &&
         (name.starts_with("make_") ||
          llvm::is_contained({"min", "max", "abs", "fabs", "fabsf", "__mul24", "__umul24", "__popc", "__ffs"}, name));
}

/// Whether writing to `target` writes to the variable's own storage, rather than to what it points at.
bool liesIn(const Node &target, const Variable &variable) {
  if (target.kind == Kind::Conditional)
    return llvm::any_of(llvm::drop_begin(target.children), [&](const Node &each) { return liesIn(each, variable); });
  const Node *name = baseName(target);
  return name && name->declaration == variable.firstDeclaration && (name == &target || !variable.isPointer);
}

} // namespace

std::vector<NodePath> pathsTo(const Node &root, NodeTest test) {
  NodePath path;
  std::vector<NodePath> found;
  collectPaths(root, test, path, found);
  return found;
}

bool holds(const Node &root, NodeTest test) {
  return test(root) || std::ranges::any_of(root.children, [&](const Node &child) { return holds(child, test); });
}

bool holds(const Node &root, Node::Kind kind) {
  return holds(root, [&](const Node &node) { return node.kind == kind; });
}

bool isWrittenOut(const Node &node) {
  return node.span && node.span == node.site && std::ranges::none_of(node.children, [&](const Node &child) {
           return child.site == node.site && !isWrittenOut(child);
         });
}

std::string_view lastName(std::string_view qualified) {
  const size_t separator = qualified.rfind("::");
  return separator == std::string_view::npos ? qualified : qualified.substr(separator + 2);
}

bool isToolkitCall(const Node &node, std::string_view name) {
  return node.kind == Kind::Call && node.text == name && !node.declaration;
}

bool isGridVariable(const Node &node) {
  return node.kind == Kind::Name && !node.declaration &&
         llvm::is_contained({"threadIdx", "blockIdx", "blockDim", "gridDim"}, node.text);
}

const Node &withoutCasts(const Node &node) {
  const Node *inner = &node;
  while (inner->kind == Kind::Cast && inner->children.size() == 1)
    inner = inner->children.data();
  return *inner;
}

const Node *assignedBy(const Node &node) {
  const bool steps = node.kind == Kind::Unary && (node.text == "++" || node.text == "--");
  const bool assigns =
      node.kind == Kind::Binary && node.text.ends_with('=') && !llvm::is_contained({"==", "!=", "<=", ">="}, node.text);
  return (steps || assigns) && !node.children.empty() ? &node.children.front() : nullptr;
}

const Node *baseName(const Node &node) {
  if ((node.kind == Kind::Member || node.kind == Kind::Subscript) && !node.children.empty())
    return baseName(node.children.front());
  if (const Node &plain = withoutCasts(node); &plain != &node)
    return baseName(plain);
  return node.kind == Kind::Name ? &node : nullptr;
}

bool isChoice(const Node &node) {
  return node.children.size() > 1 &&
         (node.kind == Kind::If || node.kind == Kind::Switch || node.kind == Kind::Conditional ||
          (node.kind == Kind::Binary && (node.text == "&&" || node.text == "||")));
}

bool isClassType(std::string_view canonicalType) {
  static const llvm::Regex plain("^(const |volatile |signed |unsigned |long )*"
                                 "(u?(char|short|int|long|longlong|float|double)[1-4]?|bool|void|dim3|__half2?)$");
  const llvm::StringRef element = canonicalType.substr(0, canonicalType.find('['));
  const llvm::StringRef outer = element.substr(element.rfind('>') + 1);
  return !element.empty() && !outer.contains('*') && !outer.contains('&') && !element.starts_with("type-parameter") &&
         !plain.match(element.rtrim());
}

bool mentions(const Node &root, const Variable &variable) {
  return holds(
      root, [&](const Node &node) { return node.kind == Kind::Name && node.declaration == variable.firstDeclaration; });
}

std::vector<const Node *> writableArguments(const Node &call) {
  std::vector<const Node *> writable;
  if (call.children.empty() ||
      (!call.declaration && (call.text.starts_with("__") || call.text.starts_with("cuda") ||
                             call.text.starts_with("atomic") || call.text == "printf" || onlyComputes(call))))
    return writable;
  const Node &callee = call.children.front();
  if (callee.kind == Kind::Member && !callee.children.empty())
    writable.push_back(&callee.children.front());
  const std::optional<std::vector<std::string_view>> parameters = parameterTypes(callee.type);
  for (size_t index = 0; index + 1 < call.children.size(); ++index)
    if (!parameters || parameters->size() + 1 < call.children.size() ||
        ((*parameters)[index].ends_with('&') && !(*parameters)[index].starts_with("const ")))
      writable.push_back(&call.children[index + 1]);
  return writable;
}

std::optional<std::vector<std::string_view>> parameterTypes(std::string_view functionType) {
  if (!functionType.ends_with(')'))
    return std::nullopt;
  std::vector<std::string_view> types;
  size_t end = functionType.size() - 1;
  int depth = 0;
  for (size_t at = end; at-- > 0 && depth >= 0;) {
    const char letter = functionType[at];
    depth += (letter == ')' || letter == '>') - (letter == '(' || letter == '<');
    if (depth < 0 || (depth == 0 && letter == ',')) {
      const llvm::StringRef type = llvm::StringRef(functionType).slice(at + 1, std::exchange(end, at)).trim();
      if (!type.empty() && type != "void")
        types.insert(types.begin(), type);
    }
  }
  return types;
}

bool mayChange(const Node &root, const Variable &variable) {
  if (variable.type.starts_with("const ") && !variable.isPointer && !variable.isReference)
    return false;
  return holds(root, [&](const Node &node) {
    if (const Node *target = assignedBy(node))
      return liesIn(*target, variable);
    if (node.kind == Kind::Assembly)
      return mentions(node, variable);
    if (node.kind == Kind::Variable && node.type.ends_with('&') && !node.children.empty())
      return liesIn(node.children.front(), variable);
    if (node.kind == Kind::Call)
      return std::ranges::any_of(writableArguments(node), [&](const Node *each) { return liesIn(*each, variable); });
    return node.kind == Kind::Unary && node.text == "&" && !node.children.empty() &&
           liesIn(node.children.front(), variable);
  });
}

bool isAliased(const Node &root, const Variable &variable) {
  return holds(root, [&](const Node &node) {
    if ((node.kind != Kind::Variable && !assignedBy(node)) || node.children.empty())
      return false;
    const Node &value = withoutCasts(node.children.back());
    if (value.kind == Kind::Unary && value.text == "&")
      return liesIn(value.children.front(), variable);
    return node.kind == Kind::Variable && node.type.ends_with('&') && liesIn(value, variable);
  });
}

bool isFreeOfEffects(const Node &root) {
  return !holds(root, [](const Node &node) {
    return assignedBy(node) || (node.kind == Kind::Call && !onlyComputes(node)) || node.kind == Kind::Launch ||
           node.kind == Kind::Assembly || node.kind == Kind::Lambda;
  });
}

bool alwaysLeaves(const Node &statement) {
  if (statement.kind != Kind::Block)
    return statement.kind == Kind::Return || statement.kind == Kind::Jump;
  return !statement.children.empty() && alwaysLeaves(statement.children.back());
}

std::vector<NodePath> pathsToCall(const Function &function, const Reference &call) {
  return pathsTo(function.body, [&](const Node &node) {
    if (call.kind == Reference::Kind::Assembly)
      return node.kind == Kind::Assembly && node.site.contains(call.site);
    if (node.kind != Kind::Call || node.text != call.name || !node.site.contains(call.site) || node.children.empty())
      return false;
    const Span callee = node.children.front().span;
    return !callee || callee.contains(call.span) || callee == call.site;
  });
}

const Variable *variableOf(const Function &function, const Node &node) {
  if (node.kind != Kind::Name && node.kind != Kind::Variable)
    return nullptr;
  for (const Variable &variable : llvm::concat<const Variable>(function.parameters, function.locals))
    if (node.declaration && variable.firstDeclaration == node.declaration)
      return &variable;
  return nullptr;
}

const Node *initializerOf(const Function &function, const Variable &variable) {
  const Node *found = nullptr;
  function.body.walk([&](const Node &node) {
    if (node.kind == Kind::Variable && node.declaration == variable.firstDeclaration && !node.children.empty())
      found = &node.children.front();
  });
  return found;
}

bool refersTo(const Node &node, const Function &function) {
  if (node.declaration)
    return node.declaration == function.firstDeclaration || node.declaration == function.nameSpan;
  return !node.text.empty() && lastName(node.text) == lastName(function.name);
}

const Function *calleeOf(const Unit &unit, const Node &call) {
  if (call.kind != Kind::Call && call.kind != Kind::Launch)
    return nullptr;
  const auto found = std::ranges::find_if(unit.functions, [&](const Function &each) { return refersTo(call, each); });
  return found == unit.functions.end() ? nullptr : &*found;
}

std::vector<CallSite> callsOf(const Unit &unit, const Function &function) {
  const auto isCall = [&](const Node &node) {
    return (node.kind == Kind::Call || node.kind == Kind::Launch) && refersTo(node, function);
  };
  std::vector<CallSite> sites;
  for (const Function &caller : unit.functions)
    for (NodePath &path : pathsTo(caller.body, isCall))
      sites.push_back({&caller, std::move(path)});
  return sites;
}

} // namespace culift
