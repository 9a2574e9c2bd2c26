#include "rules/analysis/device_ordinal.h"

#include "rules/analysis/syntax_queries.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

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
  Tracer(const Files &files, const Function &function, const Reference &field)
      : files_(files), function_(function), field_(field) {}

  std::optional<std::string> trace() {
    const Node *member = nullptr;
    function_.body.walk([&](const Node &node) {
      if (node.kind == Kind::Member && node.span.contains(field_.span) && node.span.end() == field_.span.end())
        member = &node;
    });
    const std::optional<Place> object = member ? placeOf(member->children.front()) : std::nullopt;
    const Node *query = object ? lastQueryFor(*object) : nullptr;
    if (!query || !surelyRunsFirst(*query))
      return std::nullopt;
    openWindow(*query);
    if (isRefilled(*object, *query) ||
        std::ranges::any_of(llvm::drop_begin(object->variables), [&](Span index) { return changes(index, window_); }))
      return std::nullopt;
    return ordinalText(query->children[2]);
  }

private:
  const Variable *variableAt(Span declaration) const {
    for (const Variable &each : llvm::concat<const Variable>(function_.parameters, function_.locals))
      if (declaration && each.nameSpan == declaration)
        return &each;
    return nullptr;
  }

  /// What a local reference, or a pointer that is never reassigned, was set to.
  const Node *aliasTarget(Span declaration) const {
    const Variable *variable = variableAt(declaration);
    const bool isAlias =
        variable && (variable->isReference || (variable->isPointer && !changes(declaration, function_.span)));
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

  const Node *lastQueryFor(const Place &object) const {
    const Node *last = nullptr;
    function_.body.walk([&](const Node &node) {
      if (isQuery(node) && node.site.end() <= field_.site.offset && placeOf(node.children[1]) == object)
        last = &node;
    });
    return last;
  }

  /// Whether every branch, block and lambda around the query also holds the field, and no jump leads past it.
  bool surelyRunsFirst(const Node &query) const {
    bool sure = true;
    function_.body.walk([&](const Node &node) {
      const bool isBetween = query.site.offset < node.site.offset && node.site.offset <= field_.site.offset;
      if ((node.kind == Kind::Label || node.kind == Kind::Case || node.kind == Kind::Lambda) && isBetween)
        sure &= node.kind == Kind::Case ? switchFollows(query, node)
                                        : node.kind == Kind::Lambda && !node.site.contains(field_.site);
      // A checking macro wraps the query in statements of its own, which all have the macro's site.
      if (!node.site.contains(query.site) || node.site == query.site)
        return;
      if (node.kind == Kind::Block || node.kind == Kind::Lambda || node.kind == Kind::Loop)
        sure &= node.site.contains(field_.site);
      if (isChoice(node))
        for (const Node &branch : llvm::drop_begin(node.children))
          sure &= !branch.site.contains(query.site) || branch.site.contains(field_.site);
    });
    return sure;
  }

  bool switchFollows(const Node &query, const Node &label) const {
    bool follows = false;
    function_.body.walk([&](const Node &node) {
      if (node.kind == Kind::Switch && node.site.contains(label.site))
        follows = !node.site.contains(query.site);
    });
    return follows;
  }

  /// The code that may run between the query and the field: to the end of any loop that repeats the field alone.
  void openWindow(const Node &query) {
    window_ = query.site.atEnd().through(field_.site);
    function_.body.walk([&](const Node &node) {
      if (node.kind == Kind::Loop && node.site.contains(field_.site) && !node.site.contains(query.site) &&
          node.site.end() > window_.end())
        window_ = window_.through(node.site);
    });
  }

  /// The callee is outside the project, as CUDA's and C's functions are, or it takes no reference that it could change.
  bool takesValues(const Node &call) const {
    const Span callee = call.declaration ? call.declaration : call.children.front().declaration;
    if (!callee)
      return !call.text.starts_with("std::");
    llvm::StringRef parameters = llvm::StringRef(files_.text(callee.file)).substr(callee.end());
    parameters = parameters.substr(0, parameters.find_first_of(";{"));
    return llvm::none_of(llvm::split(parameters, ','),
                         [](llvm::StringRef each) { return each.contains('&') && !each.contains("const"); });
  }

  bool changes(Span variable, Span stretch) const {
    const Variable *declared = variableAt(variable);
    if (!declared || isAliased(function_.body, *declared))
      return true;
    const auto isIt = [&](const Node &node) { return node.kind == Kind::Name && node.declaration == variable; };
    bool changed = false;
    function_.body.walk([&](const Node &node) {
      if (node.children.empty() || !stretch.contains(node.site))
        return;
      if (assignedBy(node) || (node.kind == Kind::Unary && node.text == "&"))
        changed |= isIt(node.children.front());
      else if (node.kind == Kind::Binary && node.text == ">>")
        changed |= isIt(node.children.back());
      else if (node.kind == Kind::Call)
        changed |= std::ranges::any_of(node.children, isIt) && !takesValues(node);
    });
    return changed;
  }

  /// Whether anything but `query` may write the whole struct, or turn a pointer to it elsewhere.
  bool isRefilled(const Place &object, const Node &query) const {
    const auto touches = [&](const Node &node) {
      const std::optional<Place> place = placeOf(node);
      return place && !place->variables.empty() && place->variables.front() == object.variables.front() &&
             place->shape.size() <= object.shape.size();
    };
    bool refilled = false;
    function_.body.walk([&](const Node &node) {
      if (&node == &query || node.children.empty() || !window_.contains(node.site))
        return;
      if (assignedBy(node))
        refilled |= touches(node.children.front());
      if (node.kind != Kind::Call)
        return;
      // Any function of the project can reach a global or a member.
      refilled |= node.declaration && !variableAt(object.variables.front());
      for (const Node &argument : llvm::drop_begin(node.children))
        refilled |= touches(argument) && (argument.type.ends_with('*') || argument.text == "&" || !takesValues(node));
    });
    return refilled;
  }

  std::optional<std::string> ordinalText(const Node &ordinal) const {
    const Variable *variable = ordinal.kind == Kind::Name ? variableAt(ordinal.declaration) : nullptr;
    if (!variable && ordinal.value)
      return function_.span.contains(ordinal.span) && ordinal.kind == Kind::Name
                 ? std::string(files_.text(ordinal.span))
                 : std::to_string(*ordinal.value);
    if (!variable || variable->isReference || changes(ordinal.declaration, window_))
      return std::nullopt;
    const bool isShadowed = std::ranges::any_of(function_.locals, [&](const Variable &each) {
      return each.name == variable->name && window_.contains(each.nameSpan);
    });
    return isShadowed || !function_.span.contains(variable->nameSpan) ? std::nullopt : std::optional(variable->name);
  }

  const Files &files_;
  const Function &function_;
  const Reference &field_;
  Span window_;
};

} // namespace

std::optional<std::string> tracedOrdinal(const Files &files, const Unit &unit, const Reference &field) {
  if (field.function < 0)
    return std::nullopt;
  const Function &function = unit.functions[field.function];
  // A field in a macro's body is shared by all uses of the macro.
  if (!function.complete || !field.site.contains(field.span))
    return std::nullopt;
  return Tracer(files, function, field).trace();
}

} // namespace culift
