#include "source/extract/ast_index.h"

#include "source/extract/annotations.h"
#include "source/extract/descriptions.h"
#include "source/extract/syntax_tree.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/Sequence.h>

namespace culift {
namespace {

using llvm::dyn_cast;

bool isInstantiated(const clang::Decl &declaration) {
  for (const auto *scope = &declaration; scope; scope = llvm::cast_if_present<clang::Decl>(scope->getDeclContext())) {
    if (const auto *function = dyn_cast<clang::FunctionDecl>(scope); function && function->isTemplateInstantiation())
      return true;
    if (const auto *record = dyn_cast<clang::CXXRecordDecl>(scope))
      if (clang::isTemplateInstantiation(record->getTemplateSpecializationKind()))
        return true;
  }
  return false;
}

/// `thrust::tuple` for `thrust::tuple<T, T>`. Null for any other kind of type.
const clang::TemplateDecl *standInTemplateOf(clang::QualType type) {
  const auto *written = type.isNull() ? nullptr : type->getAsNonAliasTemplateSpecializationType();
  const clang::TemplateDecl *pattern = written ? written->getTemplateName().getAsTemplateDecl() : nullptr;
  return pattern && !isProjectDeclaration(*pattern) ? pattern : nullptr;
}

class Indexer : public clang::ConstDynamicRecursiveASTVisitor {
public:
  Indexer(const TokenStream &tokens, const std::vector<Candidate> &candidates, AstIndex &index)
      : tokens_(tokens), index_(index) {
    ShouldVisitTemplateInstantiations = true;
    ShouldWalkTypesOfTypeLocs = false;
    for (const Candidate &candidate : candidates) {
      for (int at = candidate.tokens.first; at <= candidate.tokens.last; at += 2)
        words_.insert(tokens[at].getIdentifierInfo());
      (candidate.kind == Reference::Kind::Field ? fields_ : names_).insert(candidate.tokens.last);
    }
  }

  // Types hold nothing that is indexed, and walking them is half the cost.
  bool TraverseType(clang::QualType, bool) override { return true; }

  bool VisitNamedDecl(const clang::NamedDecl *declaration) override {
    if (!words_.contains(declaration->getIdentifier()) || !isProjectDeclaration(*declaration) ||
        llvm::isa<clang::UsingDecl, clang::NamespaceDecl, clang::TemplateDecl>(declaration) ||
        isInstantiated(*declaration))
      return true;
    AstIndex::OwnName own{qualifiedNameOf(*declaration), tokens_.indexOf(declaration->getLocation())};
    const auto *function = dyn_cast<clang::FunctionDecl>(declaration);
    own.isField = llvm::isa<clang::FieldDecl>(declaration);
    own.isMember = declaration->getDeclContext()->getRedeclContext()->isRecord();
    const auto *space = dyn_cast<clang::NamespaceDecl>(declaration->getDeclContext());
    own.needsQualifier = space && !space->isInline() && !space->isAnonymousNamespace();
    own.isPrototype = function && !own.isMember && !function->isDefined();
    if (const clang::DeclContext *local = declaration->getParentFunctionOrMethod(); local && !own.isField)
      own.scope = scopeOf(*declaration, *local);
    else if (llvm::isa<clang::ParmVarDecl>(declaration))
      own.scope = {own.token, own.token};
    index_.ownNames[declaration->getName()].push_back(std::move(own));
    return true;
  }

  bool VisitFunctionDecl(const clang::FunctionDecl *function) override {
    if (!isProjectDeclaration(*function) || clang::isLambdaCallOperator(function))
      return true;
    index_.functions.push_back(function);
    if (function->doesThisDeclarationHaveABody() && function->getBody() && !isInstantiated(*function))
      if (const TokenRange extent = extentOf(*function, tokens_))
        index_.definitions.push_back({function, extent});
    return true;
  }

  bool VisitLambdaExpr(const clang::LambdaExpr *lambda) override {
    if (spaceOf(*lambda->getCallOperator()) != Function::Space::Host)
      index_.deviceLambdas.push_back(tokens_.rangeOf(lambda->getSourceRange()));
    return true;
  }

  bool VisitVarDecl(const clang::VarDecl *variable) override {
    if (const clang::DeclContext *owner = variable->getParentFunctionOrMethod();
        owner && textureNames_.contains(variable->getIdentifier()))
      index_.hiders.emplace_back(variable->getName(), scopeOf(*variable, *owner));
    if (!variable->isFileVarDecl() || !isProjectDeclaration(*variable) || isInstantiated(*variable))
      return true;
    if (storageOf(*variable) != Variable::Storage::Static)
      index_.deviceVariables.push_back(variable);
    if (isTextureOrSurface(*variable))
      textureNames_.insert(variable->getIdentifier());
    return true;
  }

  bool VisitDeclRefExpr(const clang::DeclRefExpr *name) override {
    if (textureNames_.contains(name->getDecl()->getIdentifier()))
      index_.variableUses.try_emplace(tokens_.indexOf(name->getLocation()), dyn_cast<clang::VarDecl>(name->getDecl()));
    return true;
  }

  bool VisitMemberExpr(const clang::MemberExpr *member) override {
    const int token = tokens_.indexOf(member->getMemberLoc());
    if (textureNames_.contains(member->getMemberDecl()->getIdentifier()))
      index_.variableUses.try_emplace(token, dyn_cast<clang::VarDecl>(member->getMemberDecl()));
    if (!fields_.contains(token))
      return true;
    // One instantiation with the toolkit's struct is enough to break the template.
    AstIndex::MemberUse &use = index_.members[token];
    use.objectStart = tokens_.indexOf(member->getBeginLoc());
    if (!isProjectDeclaration(*member->getMemberDecl()))
      use.owner = llvm::cast<clang::NamedDecl>(member->getMemberDecl()->getDeclContext())->getQualifiedNameAsString();
    return true;
  }

  bool VisitCXXDependentScopeMemberExpr(const clang::CXXDependentScopeMemberExpr *member) override {
    noteUnresolved(*member);
    return true;
  }

  bool VisitUnresolvedMemberExpr(const clang::UnresolvedMemberExpr *member) override {
    noteUnresolved(*member);
    return true;
  }

  bool VisitExpr(const clang::Expr *expression) override {
    if (!llvm::isa<clang::CallExpr, clang::RecoveryExpr>(expression))
      return true;
    const int close = tokens_.indexOf(expression->getEndLoc());
    const TokenRange before{tokens_.indexOf(expression->getBeginLoc()), tokens_.partner(close)};
    if (before && llvm::any_of(llvm::seq(before.first, before.last), [&](int at) { return names_.contains(at); }))
      if (const std::optional<CallShape> call = asCall(*expression, tokens_))
        index_.calls.try_emplace(close, describeCall(*call, *expression));
    return true;
  }

private:
  template <typename Access>
  void noteUnresolved(const Access &member) {
    const int token = tokens_.indexOf(member.getMemberLoc());
    if (!fields_.contains(token))
      return;
    const clang::QualType object = member.isArrow() ? member.getBaseType()->getPointeeType() : member.getBaseType();
    if (const clang::TemplateDecl *known = standInTemplateOf(object))
      index_.members[token] = {known->getQualifiedNameAsString(), tokens_.indexOf(member.getBeginLoc())};
    else
      index_.dependentMembers.insert(token);
  }

  TokenRange scopeOf(const clang::Decl &local, const clang::DeclContext &function) const {
    return {tokens_.indexOf(local.getLocation()),
            tokens_.rangeOf(llvm::cast<clang::Decl>(function).getSourceRange()).last};
  }

  AstIndex::CallUse describeCall(const CallShape &call, const clang::Expr &expression) const {
    AstIndex::CallUse use{{call.arguments.begin(), call.arguments.end()}};
    bool converts = false;
    bool isUnknown = false;
    for (const clang::Expr *argument : call.arguments) {
      use.argumentTokens.push_back(tokens_.rangeOf(argument->getSourceRange()));
      const clang::QualType written = argument->IgnoreUnlessSpelledInSource()->getType().getCanonicalType();
      isUnknown |= argument->isTypeDependent();
      converts |= argument == call.arguments.front() && !written->isArrayType() &&
                  written.getUnqualifiedType() != argument->getType().getCanonicalType().getUnqualifiedType();
    }
    use.fitsOwnFunction = !call.targets.empty() && (isUnknown || (!converts && llvm::isa<clang::CallExpr>(expression)));
    // A value that was made up is an int, so only other numbers are sure.
    use.isRefused =
        llvm::isa<clang::RecoveryExpr>(expression) && !call.arguments.empty() &&
        llvm::all_of(call.arguments, [](const clang::Expr *each) { return each->getType()->isRealFloatingType(); });
    return use;
  }

  const TokenStream &tokens_;
  AstIndex &index_;
  llvm::DenseSet<const clang::IdentifierInfo *> words_, textureNames_;
  llvm::DenseSet<int> fields_, names_;
};

} // namespace

const AstIndex::Definition *AstIndex::definitionAround(int token) const {
  const auto after =
      std::ranges::upper_bound(definitions, token, {}, [](const Definition &each) { return each.tokens.first; });
  const auto around = std::find_if(std::make_reverse_iterator(after), definitions.rend(),
                                   [&](const Definition &each) { return each.tokens.contains(token); });
  return around == definitions.rend() ? nullptr : &*around;
}

AstIndex indexAst(clang::ASTContext &context, const TokenStream &tokens, const std::vector<Candidate> &candidates) {
  AstIndex index;
  Indexer(tokens, candidates, index).TraverseAST(context);
  std::ranges::stable_sort(index.definitions, {}, [](const AstIndex::Definition &each) { return each.tokens.first; });
  return index;
}

} // namespace culift
