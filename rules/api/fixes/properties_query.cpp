// A field that left cudaDeviceProp has to be asked of the device that the struct describes, and the struct does not
// hold that device's number. So the call that filled it in is traced: it must have run on every way to the field,
// and nothing else may have written the struct since.
#include "rules/api/fixes/properties_query.h"

#include "code/block_edits.h"
#include "code/effects.h"
#include "code/file_outline.h"
#include "code/flow.h"
#include "code/token_brackets.h"

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

using Kind = Node::Kind;

bool isQuery(const Node &node) { return isToolkitCall(node, "cudaGetDeviceProperties") && node.children.size() == 3; }

/// An object, told apart by its variables' declarations and the members and constants between them.
struct Place {
  std::string shape;
  std::vector<Span> variables;

  bool operator==(const Place &) const = default;
};

class Tracer {
public:
  Tracer(const Files &files, const Function &function, NodePath path)
      : files_(files), function_(function), path_(std::move(path)), field_(*path_.back()) {}

  std::optional<PropertiesQuery> trace() const {
    const std::optional<Place> object = placeOf(field_.children.front());
    const std::vector<NodePath> queries = pathsTo(function_.body, isQuery);
    for (size_t index = queries.size(); object && index-- > 0;) {
      const Node &query = *queries[index].back();
      if (placeOf(query.children[1]) != object || !dominates(function_, query, field_))
        continue;
      const auto moves = [&](Span variable) { return mayChangeBetween(query, variable); };
      if (isRefilled(*object, query) || llvm::any_of(llvm::drop_begin(object->variables), moves))
        break;
      return placeBeside(queries[index], index);
    }
    return std::nullopt;
  }

private:
  const Variable *variableAt(Span declaration) const {
    return variableOf(function_, {.kind = Kind::Name, .declaration = declaration});
  }

  /// What a local reference, or a pointer that is never reassigned, was set to.
  const Node *aliasTarget(Span declaration) const {
    const Variable *variable = variableAt(declaration);
    const bool isAlias = variable && (variable->type.isReference ||
                                      (variable->type.isPointer() && !mayChange(function_.body, *variable)));
    return isAlias ? initializerOf(function_, *variable) : nullptr;
  }

  std::optional<Place> placeOf(const Node &node, int depth = 0) const {
    constexpr int kDeepest = 8;
    if (depth > kDeepest)
      return std::nullopt;
    if (node.kind == Kind::Unary && (node.text == "&" || node.text == "*"))
      return placeOf(node.children.front(), depth + 1);
    if (node.kind == Kind::Name && node.declaration) {
      // An alias of an array element keeps the index that it had then, so only whole variables are followed.
      const Node *target = aliasTarget(node.declaration);
      const std::optional<Place> aliased = target ? placeOf(*target, depth + 1) : std::nullopt;
      return aliased && aliased->variables.size() == 1 ? aliased : Place{"$", {node.declaration}};
    }
    if (node.value)
      return Place{std::to_string(*node.value)};
    if (node.kind == Kind::Empty)
      return Place{"this", {Span()}};
    if (node.kind != Kind::Member && node.kind != Kind::Subscript)
      return std::nullopt;
    Place place = {node.text + "("};
    for (const Node &child : node.children) {
      const std::optional<Place> part = placeOf(child, depth + 1);
      if (!part)
        return std::nullopt;
      place.shape += part->shape + ",";
      llvm::append_range(place.variables, part->variables);
    }
    return place;
  }

  bool runsBetween(const Node &query, const Node &node) const { return mayRunBetween(function_, query, node, field_); }

  bool mayChangeBetween(const Node &query, Span declaration) const {
    const Variable *variable = variableAt(declaration);
    return !variable || llvm::any_of(usesOf(function_.body, *variable), [&](const NodePath &use) {
      const Access access = accessAt(use);
      return access == Access::Escape || (access == Access::Write && runsBetween(query, *use.back()));
    });
  }

  /// Whether anything but `query` may write the whole struct, or turn a pointer to it elsewhere.
  bool isRefilled(const Place &object, const Node &query) const {
    const auto touches = [&](const Node &node) {
      const std::optional<Place> place = placeOf(node);
      return place && !place->variables.empty() && place->variables.front() == object.variables.front() &&
             place->shape.size() <= object.shape.size();
    };
    const auto mayWrite = [&](const Node &node) {
      if (const Node *target = assignedBy(node))
        return touches(*target);
      if (node.kind != Kind::Call || &node == &query)
        return false;
      // Any function of the project can reach a global or a member.
      return (node.declaration && !variableAt(object.variables.front())) ||
             llvm::any_of(llvm::drop_begin(node.children), [&](const Node &argument) {
               const bool isCopied = argument.passing == Passing::Value || argument.passing == Passing::ConstReference;
               return touches(argument) && (argument.type.isPointer() || argument.text == "&" || !isCopied);
             });
    };
    return holds(function_.body, [&](const Node &node) { return mayWrite(node) && runsBetween(query, node); });
  }

  /// As written, so that a macro or a constant keeps its name.
  std::optional<std::string> ordinalText(const Node &query, const Node &statement) const {
    const Node &ordinal = query.children[2];
    const bool differsThere = holds(ordinal, [&](const Node &name) {
      const Variable *variable = variableOf(function_, name);
      return variable && (holds(statement,
                                [&](const Node &each) {
                                  return each.kind == Kind::Variable && each.declaration == name.declaration;
                                }) ||
                          mayChange(statement, *variable));
    });
    if (differsThere || !isFreeOfEffects(ordinal))
      return ordinal.value ? std::optional(std::to_string(*ordinal.value)) : std::nullopt;
    const std::vector<Token> tokens =
        statement.site.contains(query.span) ? tokensIn(files_, query.span) : std::vector<Token>();
    if (const auto written = tokens.size() > 1 ? argumentsAt(tokens, 1) : std::vector<std::span<const Token>>();
        written.size() == 2)
      return std::string(files_.text(written[1].front().span.through(written[1].back().span)));
    if (statement.site.contains(ordinal.span))
      return std::string(files_.text(ordinal.span));
    return ordinal.value ? std::optional(std::to_string(*ordinal.value)) : std::nullopt;
  }

  std::optional<PropertiesQuery> placeBeside(const NodePath &toQuery, size_t earlier) const {
    // A variable declared in the innermost block around both is in reach of the field.
    size_t level = std::ranges::mismatch(toQuery, path_).in1 - toQuery.begin();
    const bool holdsField = toQuery[level - 1]->kind != Kind::Block;
    while (level > 0 && (toQuery[level - 1]->kind != Kind::Block || !isWrittenOut(*toQuery[level - 1])))
      --level;
    if (level == 0)
      return std::nullopt;
    const Node &query = *toQuery.back(), &statement = *toQuery[level], &block = *toQuery[level - 1];
    for (size_t inner = level; holdsField && inner + 1 < toQuery.size(); ++inner)
      if (isChoice(*toQuery[inner]) && toQuery[inner + 1] != toQuery[inner]->children.data())
        return std::nullopt;
    const std::optional<std::string> ordinal = ordinalText(query, statement);
    if (!ordinal || statement.kind == Kind::Case || statement.kind == Kind::Label ||
        !implies(branchesAt(files_, field_.site), branchesAt(files_, statement.site)))
      return std::nullopt;
    const bool ordinalMayChange = holds(query.children[2], [&](const Node &name) {
      const Variable *variable = variableOf(function_, name);
      return variable && llvm::any_of(usesOf(function_.body, *variable), [&](const NodePath &use) {
               return accessAt(use) == Access::Escape && runsBetween(query, *use.back());
             });
    });
    const bool mayBeJumpedOver = holds(function_.body, Kind::Label) ||
                                 llvm::any_of(block.children, [](const Node &each) { return each.kind == Kind::Case; });
    return PropertiesQuery{*ordinal,
                           withSemicolon(files_, statement.site),
                           statement.site.contains(field_.site),
                           earlier,
                           ordinalMayChange,
                           mayBeJumpedOver};
  }

  const Files &files_;
  const Function &function_;
  NodePath path_;
  const Node &field_;
};

} // namespace

std::optional<PropertiesQuery> queryBehind(const Files &files, const Unit &unit, const Reference &field) {
  // A field in a macro's body is shared by all uses of the macro.
  if (field.function < 0 || !unit.functions[field.function].complete || !field.site.contains(field.span))
    return std::nullopt;
  const Function &function = unit.functions[field.function];
  const std::vector<NodePath> paths = pathsTo(function.body, [&](const Node &node) {
    return node.kind == Kind::Member && node.span.contains(field.span) && node.span.end() == field.span.end();
  });
  return paths.empty() ? std::nullopt : Tracer(files, function, paths.back()).trace();
}

} // namespace culift
