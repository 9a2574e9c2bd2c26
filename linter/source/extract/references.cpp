#include "source/extract/references.h"

#include "knowledge/watched_names.h"
#include "source/extract/annotations.h"
#include "source/extract/call_text.h"
#include "source/extract/descriptions.h"
#include "source/name_shape.h"

#include <clang/AST/Decl.h>
#include <llvm/ADT/Sequence.h>

namespace culift {
namespace {

namespace tok = clang::tok;
using ReferenceKind = Reference::Kind;

constexpr llvm::StringLiteral kThrustTuple = "thrust::tuple";

enum class Owner { Project, Toolkit, Unsure };

using WordPlaces = llvm::DenseMap<llvm::StringRef, int>;

WordPlaces firstMentionsInUsing(const TokenStream &tokens) {
  WordPlaces places;
  bool inUsing = false;
  for (int at = 0; at < tokens.size(); ++at) {
    inUsing = tokens[at].is(tok::kw_using) || (inUsing && tokens[at].isNot(tok::semi));
    if (inUsing)
      places.try_emplace(tokens.word(at), at);
  }
  return places;
}

class Confirmer {
public:
  explicit Confirmer(const ReferenceContext &context)
      : context_(context), tokens_(context.tokens),
        firstUsing_(context.index.ownNames.empty() ? WordPlaces() : firstMentionsInUsing(tokens_)) {}

  std::vector<LocatedReference> run(const std::vector<Candidate> &candidates) {
    for (const Candidate &candidate : candidates) {
      if (candidate.kind == ReferenceKind::Assembly)
        addAssembly(candidate);
      else if (isTupleMember(candidate))
        addTupleMember(candidate);
      else if (candidate.kind == ReferenceKind::Field)
        addField(candidate);
      else if (candidate.kind == ReferenceKind::Using)
        add(ReferenceKind::Using, candidate.name, candidate.tokens);
      else
        addName(candidate);
    }
    addTextureUses();
    std::ranges::stable_sort(found_, {}, &LocatedReference::token);
    return std::move(found_);
  }

private:
  Reference &add(ReferenceKind kind, std::string name, TokenRange range) {
    Reference reference{kind, std::move(name), tokens_.place(range.last)};
    reference.isPasted = !tokens_.spelled(range.last);
    reference.site = tokens_.site(range);
    reference.qualified = range.first == range.last ? reference.span : tokens_.span(range);
    if (const Span start = tokens_.spelled(range.first);
        !reference.qualified.contains(reference.span) || reference.qualified.end() != reference.span.end())
      reference.qualified =
          start && isOneStretch(context_.files, tokens_, range) ? start.through(reference.span) : reference.span;
    reference.isUncertain = tokens_.isDoubtful(range.last);
    return found_.emplace_back(std::move(reference), range.last).reference;
  }

  llvm::ArrayRef<AstIndex::OwnName> ownNames(int token) const {
    const auto own = context_.index.ownNames.find(tokens_.word(token));
    if (own == context_.index.ownNames.end())
      return {};
    return own->second;
  }

  /// Whether a type stands right before it. This also holds where the declaration did not parse.
  bool isBeingDeclared(int token) const {
    const clang::Token &before = tokens_[token - 1];
    const bool endsDeclarator =
        tokens_[token + 1].isOneOf(tok::semi, tok::equal, tok::comma, tok::l_square, tok::r_paren);
    return endsDeclarator && before.isOneOf(tok::identifier, tok::kw_int, tok::kw_bool, tok::kw_float, tok::kw_double);
  }

  bool isInMethod(int token) const {
    return llvm::any_of(context_.index.definitions, [&](const AstIndex::Definition &each) {
      return each.tokens.contains(token) && each.function->isCXXClassMember();
    });
  }

  /// A project may add an overload, such as a shuffle of doubles, that itself calls the toolkit's.
  bool callsOtherOverload(int token) const {
    const auto call = context_.index.calls.find(closingParenthesis(tokens_, token));
    if (call == context_.index.calls.end())
      return false;
    return tokens_.word(token).starts_with("__") ? !call->second.fitsOwnFunction : call->second.isRefused;
  }

  /// Whether the token surely stands outside the namespace of `own`, with nothing that brings its names in.
  bool isOutsideNamespaceOf(const AstIndex::OwnName &own, int token) const {
    const size_t colons = own.qualified.rfind("::");
    const AstIndex::Definition *around = context_.index.definitionAround(token);
    if (colons == std::string::npos || !own.needsQualifier || !around || around->function->getParentFunctionOrMethod())
      return false;
    const llvm::StringRef scope = llvm::StringRef(own.qualified).take_front(colons);
    const llvm::StringRef innermost = scope.substr(scope.rfind(':') + 1);
    return firstUsing_.lookup_or(innermost, token) >= token &&
           !qualifiedNameOf(*around->function).starts_with(scope.str() + "::");
  }

  bool isVisibleAt(const AstIndex::OwnName &own, const Candidate &candidate, int part) const {
    const bool isFirst = part == candidate.tokens.first;
    const bool isBare = isFirst && tokens_[part - 1].isNot(tok::coloncolon);
    if (own.scope)
      return isBare && own.scope.contains(part);
    if (own.qualified == candidate.name)
      return true;
    if (own.isMember)
      return isBare && isInMethod(part);
    return (isFirst && !isOutsideNamespaceOf(own, part)) || candidate.name.starts_with(own.qualified + "::");
  }

  Owner ownerOf(const Candidate &candidate) const {
    const int token = candidate.tokens.last;
    if (isBeingDeclared(candidate.tokens.first) && candidate.tokens.first == token)
      return Owner::Project;
    Owner owner = Owner::Toolkit;
    for (int part = candidate.tokens.first; part <= token; part += 2) {
      for (const AstIndex::OwnName &own : ownNames(part)) {
        const bool isVisible = isVisibleAt(own, candidate, part);
        if (own.token == part || (isVisible && !own.isPrototype && !callsOtherOverload(token)))
          return Owner::Project;
        if (isVisible && own.isPrototype)
          owner = Owner::Unsure;
      }
    }
    return owner;
  }

  void addName(const Candidate &candidate) {
    const int token = candidate.tokens.last;
    const bool isGeneric = candidate.name == "texture" || candidate.name == "surface";
    if (isOrdinaryName(candidate.name) && !context_.seesToolkit)
      return;
    const Owner owner = ownerOf(candidate);
    if (owner == Owner::Project && !(isGeneric && isStandInTemplate(token)))
      return;
    Reference &reference = add(ReferenceKind::Name, candidate.name, candidate.tokens);
    reference.isUncertain |= candidate.isUncertain || owner == Owner::Unsure;
    describeCall(reference, token, context_);
  }

  /// A variable called `texture` does not hide the template from a declaration that uses it.
  bool isStandInTemplate(int token) const {
    return llvm::any_of(context_.index.deviceVariables, [&](const clang::VarDecl *variable) {
      return tokens_.indexOf(variable->getTypeSpecStartLoc()) == token && isTextureOrSurface(*variable);
    });
  }

  /// The type that the nearest earlier declaration gives the name at `use`, judged by tokens alone.
  llvm::StringRef declaredTypeOf(int use) const {
    for (int at = use - 1; at > 0 && tokens_[use].is(tok::identifier); --at) {
      if (tokens_.word(at) != tokens_.word(use))
        continue;
      int type = at - 1;
      while (tokens_[type].isOneOf(tok::star, tok::amp, tok::kw_const, tok::greater))
        --type;
      if (tokens_[type].is(tok::identifier))
        return tokens_.word(type);
    }
    return "";
  }

  /// Where the parse lost the expression.
  void guessField(const Candidate &candidate) {
    const int token = candidate.tokens.last;
    const bool isAccess = tokens_.isMemberAccess(token - 1);
    if (!isAccess && tokens_[token - 4].isNot(tok::kw___builtin_offsetof) &&
        tokens_[token - 5].isNot(tok::kw___builtin_offsetof))
      return;
    const int object = tokens_[token - 2].is(tok::r_square) ? tokens_.partner(token - 2) - 1 : token - 2;
    const llvm::StringRef type = isAccess ? declaredTypeOf(object) : tokens_.word(object);
    const bool isOwn = llvm::any_of(ownNames(token), [](const AstIndex::OwnName &own) { return own.isField; });
    const std::string name = type.str() + "::" + candidate.name;
    if (type.starts_with("cuda") && isWatchedName(name) && !definesStruct(type, token)) {
      add(ReferenceKind::Field, name, {isAccess && !tokens_.isMemberAccess(object - 1) ? object : token, token});
    } else if (const std::string likely = "cudaDeviceProp::" + candidate.name;
               !isOwn && context_.seesToolkit && (type.empty() || !type.starts_with("hip")) && isWatchedName(likely)) {
      add(ReferenceKind::Field, likely, candidate.tokens).isUncertain = true;
    }
  }

  bool definesStruct(llvm::StringRef name, int before) const {
    return llvm::any_of(llvm::seq(0, before),
                        [&](int at) { return tokens_.word(at) == name && tokens_[at + 1].is(tok::l_brace); });
  }

  void addField(const Candidate &candidate) {
    const int token = candidate.tokens.last;
    const auto use = context_.index.members.find(token);
    if (use == context_.index.members.end())
      guessField(candidate);
    else if (std::string name = use->second.owner + "::" + candidate.name; isWatchedName(name))
      add(ReferenceKind::Field, std::move(name),
          {use->second.objectStart < 0 ? token : use->second.objectStart, token});
  }

  /// Thrust calls a functor with the tuples of a zip iterator, in headers that are not read.
  bool mayBeZippedArgument(int token) const {
    const AstIndex::Definition *around = context_.index.definitionAround(token);
    return around && around->function->getOverloadedOperator() == clang::OO_Call &&
           context_.index.dependentMembers.contains(token) &&
           llvm::none_of(ownNames(token), std::mem_fn(&AstIndex::OwnName::isMember)) &&
           llvm::any_of(llvm::seq(0, tokens_.size()),
                        [&](int at) { return tokens_.word(at).ends_with("zip_iterator"); });
  }

  void addTupleMember(const Candidate &candidate) {
    const int token = candidate.tokens.last;
    const auto use = context_.index.members.find(token);
    const bool isResolved = use != context_.index.members.end();
    if (isResolved ? use->second.owner != kThrustTuple : !mayBeZippedArgument(token))
      return;
    // A template may be given other tuples too, so its object is not offered for a rewrite.
    const bool hasObject =
        isResolved && use->second.objectStart >= 0 && !context_.index.dependentMembers.contains(token);
    Reference &reference =
        add(ReferenceKind::Field, kThrustTuple.str() + "::get", {hasObject ? use->second.objectStart : token, token});
    reference.isUncertain |= !isResolved;
    describeCall(reference, token, context_);
  }

  void addAssembly(const Candidate &candidate) {
    int open = candidate.tokens.last + 1;
    while (tokens_[open].isOneOf(tok::kw_volatile, tok::kw_inline, tok::kw_goto))
      ++open;

    Reference &reference = add(ReferenceKind::Assembly, candidate.name, candidate.tokens);
    const TokenRange whole{candidate.tokens.first, tokens_.partner(open)};
    if (whole && isOneStretch(context_.files, tokens_, whole))
      reference.call = reference.span.through(tokens_.spelled(whole.last));
    for (int at = open + 1; tokens_[at].is(tok::string_literal); ++at)
      reference.arguments.push_back({tokens_.spelled(at), "", std::nullopt, /*isString=*/true});
  }

  bool isHidden(int token) const {
    return llvm::any_of(context_.index.hiders, [&](const auto &hider) {
      return hider.first == tokens_.word(token) && hider.second.contains(token);
    });
  }

  void addTextureUses() {
    llvm::DenseMap<const clang::IdentifierInfo *, const clang::VarDecl *> byName;
    llvm::DenseSet<int> declared;
    for (const clang::VarDecl *variable : context_.index.deviceVariables) {
      if (isTextureOrSurface(*variable)) {
        byName.try_emplace(variable->getIdentifier(), variable);
        declared.insert(tokens_.indexOf(variable->getLocation()));
      }
    }
    for (int at = 0; at < tokens_.size() && !byName.empty(); ++at) {
      const clang::VarDecl *variable =
          tokens_[at].is(tok::identifier) ? byName.lookup(tokens_[at].getIdentifierInfo()) : nullptr;
      if (!variable || declared.contains(at))
        continue;
      if (const auto use = context_.index.variableUses.find(at); use != context_.index.variableUses.end())
        variable = use->second;
      else if (tokens_.isMemberAccess(at - 1) || isBeingDeclared(at) || tokens_[at + 1].is(tok::less) ||
               at < tokens_.indexOf(variable->getLocation()) || isHidden(at))
        continue;
      if (!variable || !isTextureOrSurface(*variable))
        continue;
      int first = at;
      while (tokens_[first - 1].is(tok::coloncolon) && tokens_[first - 2].is(tok::identifier))
        first -= 2;
      add(ReferenceKind::Variable, qualifiedNameOf(*variable), {first, at}).declaration =
          firstDeclarationOf(*variable, tokens_);
    }
  }

  const ReferenceContext &context_;
  const TokenStream &tokens_;
  WordPlaces firstUsing_;
  std::vector<LocatedReference> found_;
};

} // namespace

std::vector<LocatedReference> confirmReferences(const std::vector<Candidate> &candidates,
                                                const ReferenceContext &context) {
  return Confirmer(context).run(candidates);
}

} // namespace culift
