#include "rules/rewrite/api_fixes.h"

#include "rules/rewrite/call_wrappers.h"
#include "rules/rewrite/sketches.h"
#include "text/lines.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

void fixIdleCall(const ApiFixer &fixer) {
  const Span call = fixer.use.reference.call;
  // Anything longer than f(&x) may have effects of its own.
  constexpr size_t kMostTokens = 5;
  if (!call || fixer.tokens.within(call).size() > kMostTokens)
    return;
  const bool isStatement = llvm::is_contained({";", "{", "}"}, llvm::StringRef(fixer.tokens.previous(call))) &&
                           fixer.tokens.next(call) == ";";
  if (isStatement)
    fixer.propose("delete the call",
                  {{removalOf(fixer.project.files, call.through(fixer.tokens.after(call).front().span)), ""}});
  else
    fixer.propose("replace the call with cudaSuccess", {{call, "cudaSuccess"}});
}

bool isUsingDeclaration(NearbyTokens &tokens, const Reference &reference) {
  return tokens.previous(reference.qualified) == "using" && tokens.next(reference.span) == ";";
}

/// Each use is rewritten with its namespace, after which the declaration is idle.
void fixUsingDeclaration(const ApiFixer &fixer) {
  const Reference &declaration = fixer.use.reference;
  for (const Unit &unit : fixer.project.sources.units)
    for (const Reference &other : unit.references)
      if (other.name == declaration.name && !isUsingDeclaration(fixer.tokens, other))
        return fixer.decline("this declaration is deleted once the uses of the name are fixed");
  const Span statement =
      fixer.tokens.before(declaration.qualified).back().span.through(fixer.tokens.after(declaration.span).front().span);
  fixer.draft.finding.fix = {Safety::Safe, "delete the declaration", {{removalOf(fixer.project.files, statement), ""}}};
}

std::vector<std::string> argumentTexts(const ApiFixer &fixer) {
  std::vector<std::string> texts;
  texts.reserve(fixer.use.reference.arguments.size());
  for (const Argument &argument : fixer.use.reference.arguments)
    texts.emplace_back(argument.span ? fixer.text(argument.span) : "");
  return texts;
}

} // namespace

void ApiFixer::propose(std::string summary, std::vector<Edit> edits) const {
  draft.finding.fix = {Safety::Safe, std::move(summary), std::move(edits)};
  if (!use.successor.assumption.empty())
    assume(use.successor.assumption);
}

void ApiFixer::assume(std::string_view assumption) const {
  Fix &fix = *draft.finding.fix;
  fix.summary += fmt::format("{} that {}", fix.safety == Safety::Safe ? ", assuming" : " and", assumption);
  fix.safety = Safety::Unsafe;
}

void proposeFix(const ApiFixer &fixer) {
  using Kind = Successor::Fix;
  const Kind kind = fixer.use.successor.fix;
  if (fixer.use.reference.isPasted && kind != Kind::None && kind != Kind::Define && kind != Kind::Sketch)
    return fixer.decline("the name is made with ##, so change the macro that makes it");
  if (isUsingDeclaration(fixer.tokens, fixer.use.reference))
    return fixUsingDeclaration(fixer);
  switch (kind) {
  case Kind::Rename:
    return fixByRenaming(fixer);
  case Kind::Call:
    return fixByRewritingCall(fixer);
  case Kind::Identity:
    return fixIdentity(fixer);
  case Kind::Define:
    return fixByDefining(fixer);
  case Kind::Case:
    return fixCaseLabel(fixer);
  case Kind::Attribute:
    return fixByQueryingAttribute(fixer);
  case Kind::Member:
    return fixByReadingMember(fixer);
  case Kind::Base:
    return fixBaseClass(fixer);
  case Kind::Idle:
    return fixIdleCall(fixer);
  case Kind::Wrapper:
    return callThroughWrapper(fixer.project, fixer.use.reference, fixer.use.api.library, fixer.draft);
  case Kind::Sketch:
    return fixer.decline(sketchFor(fixer.use.successor.replacement, fixer.use.api.name, argumentTexts(fixer)));
  case Kind::None:
  case Kind::Retype: // These two are not fixed use by use.
  case Kind::Header:
    return;
  }
}

} // namespace culift
