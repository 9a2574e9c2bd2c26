#include "rules/analysis/texture_mode_order.h"

#include "rules/analysis/syntax_queries.h"
#include "rules/analysis/texture_references.h"

#include <algorithm>

namespace culift {
namespace {

using Kind = Node::Kind;

constexpr int kDeepestCall = 6;

/// Which of the two a piece of code does first.
enum class Next { Neither, Bind, Launch };

class Lookahead {
public:
  /// Without a `texture`, as when the write goes through a parameter, any bind counts.
  Lookahead(const Project &project, const Unit &unit, Span texture)
      : project_(project), unit_(unit), texture_(texture) {}

  bool bindsAfter(const Function &function, const NodePath &path, int depth) const {
    for (size_t level = path.size() - 1; level-- > 0;) {
      const Node &parent = *path[level];
      Next next = Next::Neither;
      if (parent.kind == Kind::Block)
        next = firstOf({path[level + 1] + 1, parent.children.data() + parent.children.size()}, depth);
      else if (parent.kind == Kind::Loop && firstIn(parent, depth) == Next::Launch)
        next = Next::Launch;
      if (next != Next::Neither)
        return next == Next::Bind;
    }
    const std::vector<CallSite> calls = callsOf(unit_, function);
    return depth < kDeepestCall && !calls.empty() && !isNamedElsewhere(function) &&
           std::ranges::all_of(
               calls, [&](const CallSite &call) { return bindsAfter(*call.caller, call.path, depth + 1); });
  }

private:
  bool isNamedElsewhere(const Function &function) const {
    return !function.isInternal && std::ranges::any_of(project_.sources.units, [&](const Unit &other) {
      return other.file != unit_.file && other.file != function.span.file &&
             project_.files.text(other.file).find(lastName(function.name)) != std::string_view::npos;
    });
  }

  bool isOurBind(const Node &call) const {
    const std::optional<Row> row = findTextureCall(call.text);
    if (!row || (*row)["role"] != "bind")
      return false;
    const auto namesAnother = [&](const Node &node) {
      return node.kind == Kind::Name && node.declaration != texture_ &&
             std::ranges::any_of(unit_.variables, [&](const Variable &each) {
               return each.firstDeclaration == node.declaration && each.storage == Variable::Storage::Texture;
             });
    };
    return !texture_ || !holds(call, namesAnother);
  }

  Next firstOf(std::span<const Node> nodes, int depth) const {
    for (const Node &node : nodes)
      if (const Next next = firstIn(node, depth); next != Next::Neither)
        return next;
    return Next::Neither;
  }

  Next firstInBranches(const Node &branch, int depth) const {
    if (const Next next = firstIn(branch.children[0], depth); next != Next::Neither)
      return next;
    const Next taken = firstIn(branch.children[1], depth);
    const Next other = branch.children.size() > 2 ? firstIn(branch.children[2], depth) : Next::Neither;
    if (taken == Next::Launch || other == Next::Launch)
      return Next::Launch;
    return taken == other ? taken : Next::Neither;
  }

  Next firstIn(const Node &node, int depth) const {
    if (node.kind == Kind::Launch || (node.kind == Kind::Call && node.text.starts_with("cudaLaunch")))
      return Next::Launch;
    if (node.kind == Kind::If && node.children.size() > 1)
      return firstInBranches(node, depth);
    if (const Next next = firstOf(node.children, depth); next != Next::Neither || node.kind != Kind::Call)
      return next;
    if (isOurBind(node))
      return Next::Bind;
    const Function *callee = calleeOf(unit_, node);
    if (!callee)
      return Next::Neither;
    return depth < kDeepestCall ? firstIn(callee->body, depth + 1) : Next::Launch;
  }

  const Project &project_;
  const Unit &unit_;
  Span texture_;
};

} // namespace

bool isBoundBeforeNextLaunch(const Project &project, const Unit &unit, const Reference &write) {
  if (write.function < 0)
    return false;
  const Function &function = unit.functions[write.function];
  const std::vector<NodePath> paths = pathsTo(function.body, [&](const Node &node) {
    return node.kind == Kind::Member && !node.children.empty() && node.site.contains(write.site) &&
           (write.kind == Reference::Kind::Variable || node.text == lastName(write.name));
  });
  return function.complete && !paths.empty() && std::ranges::all_of(paths, [&](const NodePath &path) {
           const Node *object = baseName(*path.back());
           const Span texture = object && !variableOf(function, *object) ? object->declaration : Span{};
           return Lookahead(project, unit, texture).bindsAfter(function, path, 0);
         });
}

} // namespace culift
