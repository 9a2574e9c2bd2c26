#include "source/frontend/tolerant_parser.h"

#include "source/frontend/annotations.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <clang/Sema/Sema.h>

namespace culift {
namespace {

namespace tok = clang::tok;

bool readsAsType(const TokenStream &tokens, TokenRange name) {
  const clang::Token &before = tokens[name.first - 1];
  const clang::Token &next = tokens[name.last + 1];
  if (next.isOneOf(tok::identifier, tok::kw_const, tok::kw_volatile, tok::kw_operator, tok::kw___attribute,
                   tok::l_brace))
    return true;
  if (next.is(tok::r_paren))
    return before.is(tok::l_paren) &&
           !tokens[name.first - 2].isOneOf(tok::identifier, tok::kw_if, tok::kw_while, tok::kw_switch) &&
           (tokens[name.last + 2].isOneOf(tok::identifier, tok::l_paren) || tokens[name.last + 2].isLiteral());
  int after = name.last + 1;
  while (tokens[after].isOneOf(tok::star, tok::amp, tok::ampamp))
    ++after;
  if (after == name.last + 1)
    return false;
  const bool opensStatement = before.isOneOf(tok::semi, tok::l_brace, tok::r_brace) ||
                              (before.is(tok::l_paren) && tokens[name.first - 2].is(tok::kw_for));
  return tokens[after].isOneOf(tok::r_paren, tok::comma, tok::greater, tok::kw_const, tok::kw_restrict) ||
         (opensStatement && tokens[after].is(tok::identifier));
}

class NameInventor : public clang::ExternalSemaSource {
public:
  NameInventor(clang::Sema &sema, const TokenStream &tokens) : sema_(sema), tokens_(tokens) {}

  clang::TypoCorrection CorrectTypo(const clang::DeclarationNameInfo &typo, int lookupKind, clang::Scope *,
                                    clang::CXXScopeSpec *qualifier, clang::CorrectionCandidateCallback &wanted,
                                    clang::DeclContext *memberContext, bool,
                                    const clang::ObjCObjectPointerType *) override {
    clang::IdentifierInfo *name = typo.getName().getAsIdentifierInfo();
    const TokenRange range = tokens_.rangeOf(typo.getLoc());
    const bool isQualified = qualifier && qualifier->isNotEmpty() && tokens_[range.first - 2].is(tok::identifier);
    if (!name || !range || lookupKind != clang::Sema::LookupOrdinaryName || memberContext || isQualified ||
        tokens_[range.last + 1].is(tok::coloncolon))
      return {};
    const bool onlyTypeFits = wanted.WantTypeSpecifiers && !wanted.WantExpressionKeywords;
    if (onlyTypeFits || (wanted.WantTypeSpecifiers && readsAsType(tokens_, range)))
      return {inventType(name)};
    // Clang keeps a call to an unknown function by itself.
    if (tokens_[range.last + 1].is(tok::l_paren))
      return {};
    return {inventValue(name)};
  }

private:
  /// An enum, because it is a type of its own that still takes part in arithmetic and casts.
  clang::NamedDecl *inventType(clang::IdentifierInfo *name) {
    clang::NamedDecl *&known = types_[name];
    if (known)
      return known;
    clang::ASTContext &context = sema_.getASTContext();
    auto *made = clang::EnumDecl::Create(context, context.getTranslationUnitDecl(), {}, {}, name, nullptr,
                                         /*IsScoped=*/false, /*IsScopedUsingClassTag=*/false, /*IsFixed=*/false);
    made->setImplicit();
    made->startDefinition();
    made->completeDefinition(context.IntTy, context.IntTy, 31, 32);
    known = made;
    if (!context.getLangOpts().CPlusPlus)
      known = context.buildImplicitTypedef(context.getCanonicalTagType(made), name->getName());
    sema_.PushOnScopeChains(known, sema_.TUScope, /*AddToContext=*/false);
    context.getTranslationUnitDecl()->addDecl(known);
    return known;
  }

  /// Kept out of every scope, so that it never clashes with a later declaration.
  clang::NamedDecl *inventValue(clang::IdentifierInfo *name) {
    clang::NamedDecl *&known = values_[name];
    if (!known) {
      clang::ASTContext &context = sema_.getASTContext();
      known = clang::VarDecl::Create(context, context.getTranslationUnitDecl(), {}, {}, name, context.IntTy, nullptr,
                                     clang::SC_Extern);
      known->setImplicit();
    }
    return known;
  }

  clang::Sema &sema_;
  const TokenStream &tokens_;
  llvm::DenseMap<const clang::IdentifierInfo *, clang::NamedDecl *> types_, values_;
};

class BodyFilter : public clang::ASTConsumer {
public:
  BodyFilter(const TokenStream &tokens, const std::vector<Candidate> &candidates) : tokens_(tokens) {
    for (const Candidate &candidate : candidates) {
      watched_.push_back(candidate.tokens.first);
      // A texture may be used, and a struct handed to a template, in a body that spells no watched name.
      keepsAll_ |= candidate.name == "texture" || candidate.name == "surface";
      keepsToolkitUsers_ |= candidate.kind == Reference::Kind::Field;
    }
  }

  bool shouldSkipFunctionBody(clang::Decl *declaration) override {
    const clang::FunctionDecl *function = declaration->getAsFunction();
    if (keepsAll_ || !function || spaceOf(*function) != Function::Space::Host || function->isOverloadedOperator())
      return false;
    const int name = tokens_.indexOf(function->getLocation());
    const int end = bodyEnd(name, llvm::isa<clang::CXXConstructorDecl>(function));
    const auto watched = std::ranges::lower_bound(watched_, name);
    if (name < 0 || end < 0 || (watched != watched_.end() && *watched <= end))
      return false;
    for (int at = name; at < end; ++at)
      if (TokenRange configuration; tokens_.launchEnd(at, configuration) >= 0 || tokens_.word(at) == "annotate" ||
                                    (keepsToolkitUsers_ && tokens_.word(at).starts_with("cuda")))
        return false;
    return true;
  }

private:
  int bodyEnd(int at, bool hasInitializers) const {
    for (; at >= 0 && !tokens_[at].isOneOf(tok::eof, tok::semi); at = std::max(at, tokens_.partner(at)) + 1)
      if (tokens_[at].is(tok::l_brace) && !(hasInitializers && tokens_[at - 1].isOneOf(tok::identifier, tok::greater)))
        return tokens_.partner(at);
    return -1;
  }

  const TokenStream &tokens_;
  std::vector<int> watched_;
  bool keepsAll_ = false;
  bool keepsToolkitUsers_ = false;
};

} // namespace

void parseTolerantly(clang::CompilerInstance &compiler, const TokenStream &tokens, llvm::ArrayRef<clang::Token> input,
                     const std::vector<Candidate> &candidates,
                     llvm::function_ref<void(llvm::function_ref<void()>)> inspect) {
  compiler.setASTConsumer(std::make_unique<BodyFilter>(tokens, candidates));
  compiler.createSema(clang::TU_Complete, nullptr);
  clang::Sema &sema = compiler.getSema();
  sema.addExternalSource(llvm::makeIntrusiveRefCnt<NameInventor>(sema, tokens));

  clang::Parser parser(compiler.getPreprocessor(), sema, /*SkipFunctionBodies=*/true);
  compiler.getPreprocessor().EnterTokenStream(input, /*DisableMacroExpansion=*/true, /*IsReinject=*/false);
  parser.Initialize();
  const clang::EnterExpressionEvaluationContext evaluated(
      sema, clang::Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
  // The parser never gets to see the end, where it would instantiate every template.
  while (parser.getCurToken().isNot(tok::eof))
    parser.ParseTopLevelDecl();
  inspect([&] { sema.PerformPendingInstantiations(); });
}

} // namespace culift
