#include "rules/api/fixes/fixer.h"

#include "code/token_brackets.h"
#include "rules/api/fixes/call_wrappers.h"
#include "rules/api/fixes/sketches.h"
#include "rules/api/fixes/support_headers.h"
#include "text/lines.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

bool followsBranchHead(NearbyTokens &tokens, Span code) {
  const std::span<const Token> above = tokens.before(code);
  if (tokens.previous(code) != ")")
    return tokens.previous(code) == "else";
  const std::optional<size_t> open = openingBracket(above, above.size() - 1);
  return open && tokens.previous(above[*open].span) == "if";
}

void fixIdleCall(const ApiFixer &fixer) {
  const Span call = fixer.use.reference.call;
  const auto isPlain = [](const Token &each) { return each.kind == Token::Kind::Word || each.text == "&"; };

  if (!call || !std::ranges::all_of(fixer.use.reference.arguments, [&](const Argument &argument) {
        return argument.span && std::ranges::all_of(fixer.tokens.within(argument.span), isPlain);
      }))
    return fixer.decline("it is not simply called, or an argument may have effects that must stay");
  const Span statement = fixer.tokens.next(call) == ";" ? call.through(fixer.tokens.after(call).front().span) : Span();
  if (statement && llvm::is_contained({";", "{", "}"}, fixer.tokens.previous(call)))
    fixer.propose("delete the call", {{removalOf(fixer.project.files, statement), ""}});
  else if (statement && followsBranchHead(fixer.tokens, call))
    fixer.propose("delete the call", {{statement, "{}"}});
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
  fixer.draft.finding.fix = {"delete the declaration", {{removalOf(fixer.project.files, statement), ""}}};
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
  draft.finding.fix = {std::move(summary), std::move(edits)};

  assume(use.successor.assumption);
}

void proposeFix(const ApiFixer &fixer) {
  using Kind = Successor::Fix;
  const Kind kind = fixer.use.successor.fix;
  if (fixer.use.reference.isPasted && kind == Kind::Rename && !fixer.use.api.alias.empty())
    return fixByDefining(fixer);
  if (fixer.use.reference.isPasted &&
      !llvm::is_contained({Kind::None, Kind::Define, Kind::Sketch, Kind::Support}, kind))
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
  case Kind::Context:
    return fixStreamContext(fixer);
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
  case Kind::Support:
    return fixBySupportHeader(fixer);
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
