#include "source/recover/tolerant_parser.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

namespace tok = clang::tok;

bool readsAsType(const TokenStream &tokens, TokenRange name) {
  const clang::Token &before = tokens[name.first - 1];
  const clang::Token &next = tokens[name.last + 1];
  if (next.isOneOf(tok::identifier, tok::kw_const, tok::kw_volatile, tok::kw_operator, tok::kw___attribute,
                   tok::l_brace))
    return true;
  // As a template argument it may be either, but constants are written in capitals.
  if (before.is(tok::less) && next.isOneOf(tok::greater, tok::greatergreater))
    return llvm::any_of(tokens.word(name.last), llvm::isLower);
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

  clang::TypoCorrection CorrectTypo(const clang::DeclarationNameInfo &typo, int lookupKind, clang::Scope *scope,
                                    clang::CXXScopeSpec *qualifier, clang::CorrectionCandidateCallback &wanted,
                                    clang::DeclContext *memberContext, bool,
                                    const clang::ObjCObjectPointerType *) override {
    clang::IdentifierInfo *name = typo.getName().getAsIdentifierInfo();
    const TokenRange range = tokens_.rangeOf(typo.getLoc());
    const bool isQualified = qualifier && qualifier->isNotEmpty() && tokens_[range.first - 2].is(tok::identifier);
    if (!name || !range || lookupKind != clang::Sema::LookupOrdinaryName || memberContext || isQualified ||
        tokens_[range.last + 1].is(tok::coloncolon))
      return {};
    // Where it looks for a template, Clang takes whatever it is given for one, and crashes on anything else.
    if (tokens_[range.last + 1].is(tok::less)) {
      const clang::TypoCorrection value(inventValue(name));
      return wanted.WantExpressionKeywords && wanted.ValidateCandidate(value) &&
                     tokens_.closingAngle(range.last + 1) < 0
                 ? value
                 : clang::TypoCorrection();
    }
    const bool onlyTypeFits = wanted.WantTypeSpecifiers && !wanted.WantExpressionKeywords;
    if (onlyTypeFits || readsAsType(tokens_, range) || opensParameter(range, scope))
      return {inventType(name)};
    // Clang keeps a call to an unknown function by itself.
    if (tokens_[range.last + 1].is(tok::l_paren))
      return {};
    return {inventValue(name, initialisedType(range))};
  }

private:
  /// In `Mode mode = kBorder`, an int would not convert to the made-up type, and a parameter would be lost with it.
  const clang::EnumDecl *initialisedType(TokenRange value) const {
    const bool initialises = tokens_[value.first - 1].is(tok::equal) && tokens_[value.first - 3].is(tok::identifier) &&
                             tokens_[value.last + 1].isOneOf(tok::comma, tok::r_paren);
    return initialises
               ? llvm::dyn_cast_or_null<clang::EnumDecl>(types_.lookup(tokens_[value.first - 3].getIdentifierInfo()))
               : nullptr;
  }

  /// Tells `void f(Image *in)` and `void f(Image)` from `Buffer b(SIZE * count)` and `Buffer b(SIZE)`.
  bool opensParameter(TokenRange name, clang::Scope *scope) const {
    const int open = declaratorParenthesis(name.first);
    if (open < 0 || !tokens_[name.first - 1].isOneOf(tok::l_paren, tok::comma))
      return false;
    int after = name.last + 1;
    while (tokens_[after].isOneOf(tok::star, tok::amp, tok::ampamp))
      ++after;
    if (after == name.last + 1)
      return tokens_[after].isOneOf(tok::comma, tok::r_paren) && !sema_.getCurFunctionDecl() &&
             !tokens_[open - 2].isOneOf(tok::identifier, tok::greater);
    return tokens_[after].is(tok::identifier) &&
           (!sema_.getCurFunctionDecl() ||
            !sema_.LookupSingleName(scope, tokens_[after].getIdentifierInfo(), {}, clang::Sema::LookupOrdinaryName));
  }

  /// The parenthesis that opens around the token, if it follows a name that is being declared; else -1.
  int declaratorParenthesis(int at) const {
    while (at > 0 && !tokens_[at].isOneOf(tok::l_paren, tok::semi, tok::l_brace))
      at = (tokens_[at].is(tok::r_paren) && tokens_.partner(at) >= 0 ? tokens_.partner(at) : at) - 1;
    const clang::Token &type = tokens_[at - 2];
    const bool followsType = type.isOneOf(tok::identifier, tok::star, tok::amp, tok::greater, tok::r_paren) ||
                             type.isSimpleTypeSpecifier(sema_.getLangOpts());
    return tokens_[at].is(tok::l_paren) && tokens_[at - 1].is(tok::identifier) && followsType ? at : -1;
  }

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
  clang::NamedDecl *inventValue(clang::IdentifierInfo *name, const clang::EnumDecl *type = nullptr) {
    clang::NamedDecl *&known = values_[{name, type}];
    if (!known) {
      clang::ASTContext &context = sema_.getASTContext();
      known =
          clang::VarDecl::Create(context, context.getTranslationUnitDecl(), {}, {}, name,
                                 type ? context.getCanonicalTagType(type) : context.IntTy, nullptr, clang::SC_Extern);
      known->setImplicit();
    }
    return known;
  }

  clang::Sema &sema_;
  const TokenStream &tokens_;
  llvm::DenseMap<const clang::IdentifierInfo *, clang::NamedDecl *> types_;
  llvm::DenseMap<std::pair<const clang::IdentifierInfo *, const clang::EnumDecl *>, clang::NamedDecl *> values_;
};

} // namespace

void parseTolerantly(clang::CompilerInstance &compiler, const TokenStream &tokens, llvm::ArrayRef<clang::Token> input,
                     llvm::function_ref<void(llvm::function_ref<void()>)> inspect) {
  compiler.createSema(clang::TU_Complete, nullptr);
  clang::Sema &sema = compiler.getSema();
  sema.addExternalSource(llvm::makeIntrusiveRefCnt<NameInventor>(sema, tokens));

  clang::Parser parser(compiler.getPreprocessor(), sema, /*SkipFunctionBodies=*/false);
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
