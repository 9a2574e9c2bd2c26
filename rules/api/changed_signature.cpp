#include "knowledge/signatures.h"
#include "program/unit_headers.h"
#include "rules/api/api_uses.h"
#include "rules/api/fixes/call_wrappers.h"
#include "rules/rule.h"
#include "text/lines.h"
#include "text/tokens.h"

#include <algorithm>

#include "code/syntax_queries.h"
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::rules {
namespace {

using Match = OldSignature::Match;

bool affects(const Project &project, const OldSignature &old, const Unit &unit) {
  if (old.scope == OldSignature::Scope::All || unit.isC)
    return true;
  if (old.scope == OldSignature::Scope::Host)
    return !unit.isCuda;
  const UnitHeaders headers = headersOf(project, unit);
  return old.scope == OldSignature::Scope::CApi && !headers.hasUnknown && !headers.define("__CUDA_RUNTIME_H__");
}

/// What the call passes now, as the wrapper's newest body for the target spells it.
std::string newCall(const Project &project, const Reference &call) {
  for (const Wrapper &wrapper : wrappersFor(call.name))
    for (const Wrapper::Body &body : wrapper.bodies)
      for (const llvm::StringRef statement : body.statements)
        if (wrapper.accepts(call.arguments.size()) && body.since <= project.settings.to &&
            statement.contains(call.name + "("))
          return statement.substr(statement.find(call.name)).str();
  return "";
}

void dropDebugArgument(const Reference &call, Finding &finding) {
  const Argument &last = call.arguments.back();
  const Span before = call.arguments.size() > 1 ? call.arguments[call.arguments.size() - 2].span : Span();
  if (!last.span || !before || !call.call.contains(before) || !call.call.contains(last.span))
    return;
  finding.fix = {"drop the argument", {{before.atEnd().through(last.span), ""}}};
  if (last.value != 0) {
    finding.fix->assume("nothing counts on the wait that it asked for before CUDA 12.0");
  }
}

/// Makes a size_t of the local whose address is passed, if its declaration names no other.
void widenVariable(const Project &project, const Unit &unit, const Reference &call, const OldSignature &old,
                   Finding &finding) {
  const Function *function = call.function < 0 ? nullptr : &unit.functions[call.function];
  const std::vector<NodePath> calls = function ? pathsToCall(*function, call) : std::vector<NodePath>();
  if (calls.size() != 1 || std::cmp_less_equal(calls[0].back()->children.size(), old.position))
    return;
  const Node &address = calls[0].back()->children[old.position];
  if (address.kind != Node::Kind::Unary || address.text != "&")
    return;
  const auto declaresIt = [&](const Node &node) {
    return node.kind == Node::Kind::Declaration && node.children.size() == 1 && isWrittenOut(node) &&
           node.children[0].declaration == address.children[0].declaration;
  };
  for (const NodePath &path : pathsTo(function->body, declaresIt))
    if (const std::vector<Token> tokens = tokensIn(project.files, path.back()->span);
        tokens.size() > 1 && tokens[1].text == path.back()->children[0].text)
      finding.fix = {fmt::format("declare '{}' as a size_t", tokens[1].text),
                     {{tokens[0].span, "size_t"}},
                     {fmt::format("CUDA {} or later builds it", old.changed.str()), "its other uses suit that type"}};
}

Draft report(const Project &project, const Unit &unit, const Reference &call, const OldSignature &old) {
  Draft draft = {{.span = call.span, .subject = call.name, .since = old.changed}};
  std::string advice;
  if (old.position == OldSignature::kLast) {
    advice = "drop the trailing debug_synchronous argument";
    dropDebugArgument(call, draft.finding);
  } else if (const std::string example = newCall(project, call); !example.empty()) {
    advice = old.oldType.ends_with("int *") ? "it now counts in size_t" : "it is now called as " + example;
    callThroughWrapper(project, call, old.library, draft);
  } else if (old.oldType.ends_with("int *")) {
    advice = fmt::format("argument {} now points to a size_t, so declare that variable as one", old.position);
    widenVariable(project, unit, call, old, draft.finding);
  } else {
    advice = fmt::format("it no longer takes these {} arguments, so see its declaration", call.arguments.size());
  }
  draft.finding.message =
      fmt::format("the parameters of '{}' changed in CUDA {}; {}", call.name, old.changed.str(), advice);
  return draft;
}

/// The wrappers that an earlier fix added do not count, since their struct is a local.
bool namesLocation(const Files &files, Path file) {
  std::string_view last;
  return llvm::any_of(tokensOf(files, file), [&](const Token &token) {
    const bool isMember = last == "." || last == "->";
    last = token.text;
    const bool isIt =
        llvm::is_contained({"cudaMemLocation", "CUmemLocation", "srcLocHint", "dstLocHint"}, token.text) ||
        (isMember && token.text == "location");
    return isIt && !isLineOfWrapper(files.text(lineAround(files, token.span)));
  });
}

/// An argument of unknown type can only be the new struct if something in the unit can name that.
bool mayNameLocation(const Project &project, const Unit &unit) {
  return headersOf(project, unit).hasUnknown ||
         std::ranges::any_of(filesOf(unit), [&](Path file) { return namesLocation(project.files, file); });
}

std::optional<Draft> judge(const Project &project, const Unit &unit, const Reference &call) {
  for (const OldSignature &old : oldSignatures(call.name)) {
    const Match match = old.changed <= project.settings.to ? old.fits(call) : Match::No;
    const bool isBraced = match == Match::Unknown && project.files.text(old.telltaleOf(call).span).starts_with('{');
    if (match == Match::No || isBraced || !affects(project, old, unit))
      continue;
    Draft draft = report(project, unit, call, old);
    if (match == Match::Unknown && mayNameLocation(project, unit))
      draft.finding.doubt(fmt::format("if argument {} is an integer", old.position));
    weighCertainty(call, draft.finding);
    draft.finding.under(unit.condition);
    return draft;
  }
  return std::nullopt;
}

std::vector<Finding> check(const Project &project) {
  std::vector<Draft> drafts;
  for (const Unit &unit : project.sources.units)
    for (const Reference &reference : unit.references)
      if (std::optional<Draft> draft = reference.isCall ? judge(project, unit, reference) : std::nullopt)
        drafts.push_back(std::move(*draft));
  return addPrerequisites(project, std::move(drafts));
}

} // namespace

Rule changedSignature() { return {check}; }

} // namespace culift::rules
