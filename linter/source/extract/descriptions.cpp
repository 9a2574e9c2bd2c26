#include "source/extract/descriptions.h"

#include "source/extract/annotations.h"
#include "source/recover/parser_input.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

namespace culift {
namespace {

using llvm::dyn_cast;

bool isMadeUp(const clang::Decl &declaration) { return declaration.getLocation().isInvalid(); }

bool isMadeUp(clang::QualType type) {
  const clang::Type *core = type.getNonReferenceType().getTypePtr();
  while (core->isPointerType() || core->isArrayType())
    core = core->getPointeeOrArrayElementType();
  const clang::EnumDecl *enumeration = core->getAsEnumDecl();
  return enumeration && isMadeUp(*enumeration);
}

bool hasGuessedSize(clang::QualType type) {
  const clang::Type *element = type.getNonReferenceType()->getBaseElementTypeUnsafe();
  const clang::RecordDecl *record = element->getAsRecordDecl();
  if (!record)
    return !element->isPointerType() && isMadeUp(type);
  return record->isInvalidDecl() || (!isProjectDeclaration(*record) && record->getName().starts_with("cuda")) ||
         record->isInStdNamespace() || llvm::any_of(record->fields(), [](const clang::FieldDecl *field) {
           return !field->getType()->isReferenceType() && hasGuessedSize(field->getType());
         });
}

bool restsOnGuess(const clang::Stmt &statement, bool countSizes) {
  if (const auto *name = dyn_cast<clang::DeclRefExpr>(&statement))
    return isMadeUp(*name->getDecl()) || name->getDecl()->isInvalidDecl();
  if (const auto *size = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(&statement); size && countSizes)
    if (hasGuessedSize(size->getTypeOfArgument()))
      return true;
  if (!countSizes && llvm::isa<clang::ExplicitCastExpr, clang::CallExpr, clang::UnaryExprOrTypeTraitExpr>(statement))
    return false;
  return llvm::any_of(statement.children(),
                      [&](const clang::Stmt *child) { return child && restsOnGuess(*child, countSizes); });
}

/// Clang passes an error in a variable's initialiser on to its uses, although their type is not in doubt.
bool hasDeclaredType(const clang::Expr &expression) {
  const clang::Expr *core = expression.IgnoreParens();
  if (const auto *address = dyn_cast<clang::UnaryOperator>(core); address && address->getOpcode() == clang::UO_AddrOf)
    core = address->getSubExpr()->IgnoreParens();
  return llvm::isa<clang::DeclRefExpr>(core);
}

/// Whether `has` holds for the class, or for a base or a member of it. Missing if a part of it is not known.
std::optional<bool> anyPart(clang::QualType type, llvm::function_ref<bool(const clang::CXXRecordDecl &)> has,
                            std::vector<const clang::Decl *> around = {}) {
  const clang::Type *element = type->getBaseElementTypeUnsafe();
  if (element->isPointerType() || element->isReferenceType())
    return false;
  if (element->isDependentType() || isMadeUp(type))
    return std::nullopt;
  const clang::CXXRecordDecl *record = element->getAsCXXRecordDecl();
  if (!record)
    return false;
  // After an error a class may seem to hold itself.
  if (!record->hasDefinition() || llvm::is_contained(around, record->getCanonicalDecl()))
    return std::nullopt;
  around.push_back(record->getCanonicalDecl());
  if (has(*record))
    return true;
  std::optional<bool> found = record->isInvalidDecl() ? std::nullopt : std::optional(false);
  const auto add = [&](clang::QualType part) {
    if (const std::optional<bool> inPart = anyPart(part, has, around); found != true && inPart != false)
      found = inPart;
  };
  for (const clang::CXXBaseSpecifier &base : record->bases())
    add(base.getType());
  for (const clang::FieldDecl *field : record->fields())
    add(field->getType());
  return found;
}

Type::Kind kindOf(clang::QualType type) {
  using enum Type::Kind;
  if (type->isPointerType() || type->isArrayType())
    return type->isPointerType() ? Pointer : Array;
  if (isMadeUp(type) || type->isPlaceholderType() || type->containsErrors())
    return Unknown;
  if (type->isFunctionType())
    return Function;
  if (type->isDependentType() || type->isUndeducedType())
    return type->getAs<clang::TemplateSpecializationType>() ? Record : Dependent;
  if (type->isIntegralOrEnumerationType() || type->isRealFloatingType())
    return type->isRealFloatingType() ? Floating : Integer;
  return type->isRecordType() ? Record : type->isVoidType() ? Void : Unknown;
}

clang::PrintingPolicy printingPolicy(const clang::ASTContext &context) {
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressDefaultTemplateArgs = false;
  policy.SuppressUnwrittenScope = true;
  policy.AnonymousTagLocations = false;
  policy.SuppressTagKeyword = true;
  return policy;
}

void findTargets(CallShape &call) {
  const clang::Expr *callee = call.callee->IgnoreParenImpCasts();
  const auto consider = [&](const clang::NamedDecl *declaration) {
    const clang::FunctionDecl *function = declaration->getUnderlyingDecl()->getAsFunction();
    if (function && call.arguments.size() >= function->getMinRequiredArguments() &&
        (call.arguments.size() <= function->getNumParams() || function->isVariadic() || function->isTemplated()))
      call.targets.push_back(function);
  };
  if (const auto *wrapped = dyn_cast<clang::RecoveryExpr>(callee); wrapped && wrapped->subExpressions().size() == 1)
    callee = wrapped->subExpressions().front();
  if (const auto *name = dyn_cast<clang::DeclRefExpr>(callee))
    consider(name->getDecl());
  else if (const auto *member = dyn_cast<clang::MemberExpr>(callee))
    consider(member->getMemberDecl());
  else if (const auto *overloads = dyn_cast<clang::OverloadExpr>(callee))
    llvm::for_each(overloads->decls(), consider);
}

std::optional<CallShape> asLaunch(const clang::Stmt &statement, const TokenStream &tokens) {
  if (!llvm::isa<clang::BinaryOperator, clang::CXXOperatorCallExpr, clang::RecoveryExpr>(statement))
    return std::nullopt;
  const llvm::SmallVector<const clang::Stmt *, 3> parts(statement.children());
  TokenRange configuration;
  if (parts.size() < 2 || tokens.launchEnd(tokens.indexOf(parts.back()->getBeginLoc()), configuration) < 0)
    return std::nullopt;
  const auto *kernelCall = llvm::cast<clang::Expr>(parts[parts.size() - 2]);
  std::optional<CallShape> launch = asCall(*kernelCall->IgnoreImplicit(), tokens);
  if (launch)
    launch->configuration = llvm::cast<clang::Expr>(parts.back())->IgnoreImplicit();
  return launch;
}

} // namespace

bool isProjectDeclaration(const clang::Decl &declaration) {
  const clang::SourceManager &sources = declaration.getASTContext().getSourceManager();
  return !declaration.isImplicit() && !isMadeUp(declaration) &&
         sources.getFileEntryRefForID(sources.getFileID(sources.getExpansionLoc(declaration.getLocation())));
}

const clang::FunctionDecl *patternOf(const clang::FunctionDecl &function) {
  const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  return (pattern ? pattern : &function)->getCanonicalDecl();
}

std::string qualifiedNameOf(const clang::NamedDecl &declaration) {
  std::string name = declaration.getNameAsString();
  if (isMadeUp(declaration))
    return name.substr(0, name.find('<'));
  for (const clang::DeclContext *scope = declaration.getDeclContext(); scope && !scope->isFunctionOrMethod();
       scope = scope->getParent())
    if (const auto *named = dyn_cast<clang::NamedDecl>(scope);
        named && named->getIdentifier() && !scope->isTransparentContext() && !scope->isInlineNamespace())
      name = named->getName().str() + "::" + name;
  return name;
}

Span firstDeclarationOf(const clang::Decl &declaration, const TokenStream &tokens) {
  const clang::FunctionDecl *function = declaration.getAsFunction();
  // C declares an unknown function where it is first called.
  if (function && function->isImplicit() && !function->isCXXClassMember())
    return {};
  const clang::Decl *first = function ? patternOf(*function) : declaration.getCanonicalDecl();
  return tokens.place(tokens.indexOf(first->getLocation()));
}

std::string canonicalNameOf(clang::QualType type, const clang::ASTContext &context) {
  if (type.isNull() || type->isDependentType() || type->isPlaceholderType() || type->isUndeducedType() ||
      isMadeUp(type))
    return "";
  return type.getCanonicalType().getUnqualifiedType().getAsString(printingPolicy(context));
}

Type describeType(clang::QualType whole, const clang::ASTContext &context) {
  if (whole.isNull())
    return {};
  const clang::QualType type = whole.getNonReferenceType();
  const clang::QualType element = context.getBaseElementType(type);
  Type described{kindOf(type), canonicalNameOf(whole, context), whole->isReferenceType(), element.isConstQualified(),
                 element.isVolatileQualified()};
  // The stand-ins of the toolkit's structs have constructors that only fill in fields.
  described.hasConstructor = anyPart(whole, [](const clang::CXXRecordDecl &record) {
    const bool isPlain = !isProjectDeclaration(record) && record.getDeclContext()->isTranslationUnit();
    return !isPlain && (record.hasUserDeclaredConstructor() || record.hasInClassInitializer() ||
                        record.hasUninitializedReferenceMember());
  });
  described.hasDestructor =
      anyPart(whole, [](const clang::CXXRecordDecl &record) { return !record.hasTrivialDestructor(); });
  if (!described.name.empty() && type->isObjectType() && !type->isIncompleteType() && type->isConstantSizeType() &&
      !hasGuessedSize(type))
    described.bytes = context.getTypeSizeInChars(type).getQuantity();
  if (const auto *function = type->getAs<clang::FunctionProtoType>())
    described.parameterCount = function->getNumParams();
  clang::QualType core = type;
  while (core->isPointerType())
    core = core->getPointeeType();
  const clang::TagDecl *tag = core->getAsTagDecl();
  described.canPrecedeName = !core->isArrayType() && !core->isFunctionType() && !core->isMemberPointerType() &&
                             (!tag || tag->hasNameForLinkage());
  return described;
}

Type typeOf(const clang::Expr &expression, const clang::ASTContext &context) {
  const clang::Expr *written = expression.IgnoreUnlessSpelledInSource();
  if ((written->containsErrors() && !hasDeclaredType(*written)) || restsOnGuess(*written, /*countSizes=*/false))
    return {};
  return describeType(written->getType(), context);
}

Variable describeVariable(const clang::VarDecl &variable, const TokenStream &tokens) {
  const clang::QualType type = variable.getType();
  const TokenRange range = tokens.rangeOf(variable.getSourceRange());
  Variable described{qualifiedNameOf(variable), tokens.place(tokens.indexOf(variable.getLocation())),
                     firstDeclarationOf(variable, tokens), tokens.span(range), storageOf(variable)};
  clang::PrintingPolicy asWritten = variable.getASTContext().getPrintingPolicy();
  asWritten.AnonymousTagLocations = false;
  // Clang takes the type of a declaration that it rejects for int.
  if (!variable.isInvalidDecl()) {
    if (!type->getContainedAutoType() && !type->getAs<clang::DecltypeType>())
      described.writtenType = type.getAsString(asWritten);
    described.type = describeType(type, variable.getASTContext());
  }
  described.isExtern = variable.hasExternalStorage();
  described.isInternal = variable.getStorageClass() == clang::SC_Static ? !variable.isStaticDataMember()
                                                                        : variable.isInAnonymousNamespace();
  described.isMember = variable.isStaticDataMember();
  return described;
}

Argument describeValue(const clang::Expr &expression, const clang::ASTContext &context) {
  const clang::Expr *written = expression.IgnoreUnlessSpelledInSource();
  Argument described;
  described.isString = llvm::isa<clang::StringLiteral>(written->IgnoreParenCasts());
  if ((written->containsErrors() && !hasDeclaredType(*written)) || restsOnGuess(*written, /*countSizes=*/false))
    return described;
  described.type = canonicalNameOf(written->getType(), context);
  clang::Expr::EvalResult result;
  if (!written->isInstantiationDependent() && !written->getType().isNull() &&
      written->getType()->isIntegralOrEnumerationType() && written->EvaluateAsInt(result, context) &&
      !restsOnGuess(*written, /*countSizes=*/true))
    described.value = result.Val.getInt().tryExtValue();
  return described;
}

std::optional<CallShape> asCall(const clang::Stmt &statement, const TokenStream &tokens) {
  if (std::optional<CallShape> launch = asLaunch(statement, tokens))
    return launch;
  CallShape call;
  if (const auto *resolved = dyn_cast<clang::CallExpr>(&statement)) {
    const auto *viaOperator = dyn_cast<clang::CXXOperatorCallExpr>(resolved);
    if (viaOperator && viaOperator->getOperator() != clang::OO_Call)
      return std::nullopt;
    call.callee = viaOperator ? resolved->getArg(0) : resolved->getCallee();
    for (const clang::Expr *argument : llvm::drop_begin(resolved->arguments(), viaOperator ? 1 : 0))
      if (argument && !argument->isDefaultArgument())
        call.arguments.push_back(argument);
    if (resolved->getDirectCallee()) {
      call.targets = {resolved->getDirectCallee()};
      return call;
    }
  } else if (const auto *failed = dyn_cast<clang::RecoveryExpr>(&statement);
             failed && !failed->subExpressions().empty()) {
    call.callee = failed->subExpressions().front();
    const int open = tokens.rangeOf(call.callee->getSourceRange()).last + 1;
    const int close = tokens.indexOf(failed->getEndLoc());
    if (TokenRange configuration; close < 0 || tokens[close].isNot(clang::tok::r_paren) ||
                                  (tokens.partner(close) != open && tokens.launchEnd(open, configuration) != close))
      return std::nullopt;
    llvm::append_range(call.arguments, failed->subExpressions().drop_front());
  } else {
    return std::nullopt;
  }
  findTargets(call);
  return call;
}

} // namespace culift
