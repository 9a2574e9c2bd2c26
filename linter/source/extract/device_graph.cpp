#include "source/extract/device_graph.h"

#include "source/extract/annotations.h"
#include "source/extract/descriptions.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

namespace culift {
namespace {

using clang::FunctionDecl;
using llvm::dyn_cast;
using Space = Function::Space;

bool isUndefined(const FunctionDecl &function) {
  const FunctionDecl *pattern = patternOf(function);
  // An inline function, or a template specialised here, seems undefined only because an argument's type is unknown.
  const clang::FunctionTemplateDecl *generic = pattern->getDescribedFunctionTemplate();
  if (pattern->isInlined() ||
      (generic && llvm::any_of(generic->specializations(), [](const FunctionDecl *each) { return each->isDefined(); })))
    return false;
  return isProjectDeclaration(*pattern) && !pattern->isDefined() && !pattern->isPureVirtual() &&
         !pattern->isDefaulted() && !pattern->isInvalidDecl();
}

bool isInDeviceMemory(const clang::VarDecl &variable) {
  using enum Variable::Storage;
  return variable.hasGlobalStorage() && llvm::is_contained({Device, Constant, Managed}, storageOf(variable));
}

bool isUndefined(const clang::VarDecl &variable) {
  return isInDeviceMemory(variable) && variable.hasDefinition() == clang::VarDecl::DeclarationOnly;
}

bool isGeneric(const FunctionDecl &function) {
  return patternOf(function)->isTemplated() || function.getPrimaryTemplate() != nullptr;
}

/// The branch that an optimising compiler drops, if any.
const clang::Stmt *deadBranchOf(const clang::Stmt &statement, const clang::ASTContext &context) {
  const auto *choice = dyn_cast<clang::IfStmt>(&statement);
  if (!choice || !choice->getCond())
    return nullptr;
  const std::optional<int64_t> value = describeValue(*choice->getCond(), context).value;
  return !value ? nullptr : *value != 0 ? choice->getElse() : choice->getThen();
}

} // namespace

DeviceGraph::DeviceGraph(const AstIndex &index, const TokenStream &tokens, bool keepsDeadCode)
    : index_(index), tokens_(tokens), keepsDeadCode_(keepsDeadCode) {
  for (const FunctionDecl *function : index.functions) {
    const FunctionDecl *pattern = patternOf(*function);
    if (function->isTemplateInstantiation())
      usedTemplates_.insert(pattern);
    if (!function->doesThisDeclarationHaveABody())
      continue;
    walk(function->getBody(), pattern);
    if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(function))
      for (const clang::CXXCtorInitializer *initializer : constructor->inits())
        walk(initializer->getInit(), pattern);
  }
}

void DeviceGraph::noteCall(const FunctionDecl *callee, const FunctionDecl *user, int token) {
  if (!callee)
    return;
  callers_[patternOf(*callee)].insert(user);
  callees_[user].insert(patternOf(*callee));
  const Space space = spaceOf(*callee);
  // A template declares such a function for itself so that only its specialisations link.
  const bool isTrap = user->isTemplated() && callee->isLocalExternDecl();
  if ((space == Space::Device || space == Space::HostDevice) && isUndefined(*callee) && !isTrap)
    uses_.push_back({DeviceNeed::Use::Call, callee, user, token});
}

void DeviceGraph::noteLaunch(const FunctionDecl &kernel, const FunctionDecl *user, int token) {
  launchers_[patternOf(kernel)].insert(user);
  usedTemplates_.insert(patternOf(kernel));
  if (spaceOf(*user) != Space::Host)
    uses_.push_back({DeviceNeed::Use::DeviceLaunch, &kernel, user, token});
  else if (isUndefined(kernel))
    uses_.push_back({DeviceNeed::Use::HostLaunch, &kernel, user, token});
}

void DeviceGraph::walk(const clang::Stmt *statement, const FunctionDecl *user) {
  if (!statement)
    return;
  if (const auto *lambda = dyn_cast<clang::LambdaExpr>(statement)) {
    const bool runsOnDevice = spaceOf(*user) == Space::Host && spaceOf(*lambda->getCallOperator()) != Space::Host;
    if (runsOnDevice)
      deviceLambdas_[lambda->getCallOperator()] = qualifiedNameOf(*user);
    walk(lambda->getBody(), runsOnDevice ? lambda->getCallOperator() : user);
    return;
  }
  if (const std::optional<CallShape> call = asCall(*statement, tokens_)) {
    const int token = tokens_.indexOf(call->callee->getExprLoc());
    if (spaceOf(*user) != Space::Host && isRuntimeCall(tokens_, token) &&
        llvm::none_of(call->targets, [](const FunctionDecl *each) { return isProjectDeclaration(*each); }))
      uses_.push_back({DeviceNeed::Use::RuntimeCall, nullptr, user, token});
    // Of overloads that cannot be told apart, one that is defined here may be the one meant.
    const bool anyDefined = llvm::any_of(call->targets, [](const FunctionDecl *each) { return !isUndefined(*each); });
    for (const FunctionDecl *target : call->targets) {
      if (anyDefined && isUndefined(*target))
        continue;
      if (call->configuration)
        noteLaunch(*target, user, token);
      else if (spaceOf(*target) != Space::Kernel)
        noteCall(target, user, token);
    }
  } else if (const auto *viaOperator = dyn_cast<clang::CXXOperatorCallExpr>(statement)) {
    noteCall(viaOperator->getDirectCallee(), user, tokens_.indexOf(viaOperator->getExprLoc()));
  } else if (const auto *construction = dyn_cast<clang::CXXConstructExpr>(statement)) {
    const int token = tokens_.indexOf(construction->getLocation());
    noteCall(construction->getConstructor(), user, token);
    noteCall(construction->getConstructor()->getParent()->getDestructor(), user, token);
  } else if (const auto *name = dyn_cast<clang::DeclRefExpr>(statement)) {
    const int token = tokens_.indexOf(name->getLocation());
    if (const auto *variable = dyn_cast<clang::VarDecl>(name->getDecl()); variable && isUndefined(*variable))
      uses_.push_back({DeviceNeed::Use::Variable, variable, user, token});
  } else if (llvm::isa<clang::UnaryExprOrTypeTraitExpr>(statement)) {
    return;
  }
  const clang::Stmt *dead = keepsDeadCode_ ? nullptr : deadBranchOf(*statement, user->getASTContext());
  for (const clang::Stmt *child : statement->children())
    if (child != dead)
      walk(child, user);
}

DeviceGraph::FunctionSet DeviceGraph::reaching(const FunctionDecl &function) const {
  FunctionSet found;
  found.insert(patternOf(function));
  for (size_t next = 0; next < found.size(); ++next)
    if (const auto callers = callers_.find(found[next]); callers != callers_.end())
      for (const FunctionDecl *caller : callers->second)
        if (spaceOf(*caller) != Space::Host || caller->isConstexpr())
          found.insert(caller);
  return found;
}

DeviceGraph::FunctionSet DeviceGraph::callersOf(const FunctionDecl &function) const {
  return callers_.lookup(patternOf(function));
}

DeviceGraph::FunctionSet DeviceGraph::calleesOf(const FunctionDecl &function) const {
  return callees_.lookup(patternOf(function));
}

DeviceGraph::FunctionSet DeviceGraph::launchersOf(const FunctionDecl &kernel) const {
  return launchers_.lookup(patternOf(kernel));
}

DeviceGraph::FunctionSet DeviceGraph::deviceLaunchers() const {
  FunctionSet found;
  for (const Use &use : uses_)
    if (use.kind == DeviceNeed::Use::DeviceLaunch)
      found.insert(use.user);
  return found;
}

bool DeviceGraph::isEmittedKernel(const FunctionDecl &function) const {
  return spaceOf(function) == Space::Kernel && (!function.isTemplated() || usedTemplates_.contains(&function));
}

std::vector<std::string> DeviceGraph::kernelsReaching(const FunctionDecl &function) const {
  std::vector<std::string> names;
  for (const FunctionDecl *each : reaching(function)) {
    if (isEmittedKernel(*each))
      names.push_back(qualifiedNameOf(*each));
    else if (const auto lambda = deviceLambdas_.find(each); lambda != deviceLambdas_.end())
      names.push_back("the lambda in " + lambda->second);
  }
  return names;
}

DeviceSymbol DeviceGraph::symbolOf(const clang::NamedDecl &declaration) const {
  DeviceSymbol symbol{DeviceSymbol::Kind::Variable, "", qualifiedNameOf(declaration),
                      tokens_.place(tokens_.indexOf(declaration.getLocation()))};
  symbol.id = symbol.name;
  const auto *visibility = declaration.getMostRecentDecl()->getAttr<clang::VisibilityAttr>();
  symbol.hasDefaultVisibility = visibility && visibility->getVisibility() == clang::VisibilityAttr::Default;
  const auto *function = dyn_cast<FunctionDecl>(&declaration);
  if (!function) {
    symbol.isInline = llvm::cast<clang::VarDecl>(declaration).isInline();
    return symbol;
  }
  symbol.isInline = function->isInlined() || isGeneric(*function);
  symbol.isSpecialisation = function->getTemplateSpecializationKind() == clang::TSK_ExplicitSpecialization;
  symbol.kind = spaceOf(*function) != Space::Kernel ? DeviceSymbol::Kind::Function
                : isGeneric(*function)              ? DeviceSymbol::Kind::KernelTemplate
                                                    : DeviceSymbol::Kind::Kernel;
  // Which arguments a template is instantiated with is often unknown, so all its instantiations share an id.
  if (isGeneric(*function))
    symbol.id += "<>/" + std::to_string(patternOf(*function)->getNumParams());
  else if (!function->isExternC())
    for (const clang::ParmVarDecl *parameter : function->parameters())
      symbol.id += "," + parameter->getType().getCanonicalType().getUnqualifiedType().getAsString();
  return symbol;
}

std::vector<DeviceSymbol> DeviceGraph::definitions() const {
  std::vector<DeviceSymbol> symbols;
  for (const auto &[function, extent] : index_.definitions) {
    const clang::SourceManager &sources = function->getASTContext().getSourceManager();
    // What a header defines inline, every unit that needs it defines for itself.
    const bool isEverywhere = (function->isInlined() || function->isTemplated()) && function->isFirstDecl() &&
                              !sources.isInMainFile(function->getLocation());
    if (spaceOf(*function) != Space::Host && function->isExternallyVisible() && !isEverywhere)
      symbols.push_back(symbolOf(*function));
  }
  for (const clang::VarDecl *variable : index_.deviceVariables)
    if (isInDeviceMemory(*variable) && variable->isThisDeclarationADefinition() && variable->isExternallyVisible())
      symbols.push_back(symbolOf(*variable));
  return symbols;
}

std::vector<DeviceNeed> DeviceGraph::needs() const {
  std::vector<DeviceNeed> found;
  for (const Use &use : uses_) {
    if (use.token < 0 || (use.kind == DeviceNeed::Use::Call && spaceOf(*use.user) == Space::Host))
      continue;
    const std::string written = tokens_.word(use.token).str();
    DeviceNeed need{use.kind, use.target ? symbolOf(*use.target) : DeviceSymbol{.id = written, .name = written}};
    need.isDefinedHere = use.kind == DeviceNeed::Use::DeviceLaunch && !isUndefined(*use.target->getAsFunction());
    need.span = tokens_.place(use.token);
    if (const std::vector<std::string> kernels = kernelsReaching(*use.user); !kernels.empty())
      need.kernel = kernels.front();
    for (const FunctionDecl *each : reaching(*use.user))
      if (spaceOf(*each) != Space::Host && spaceOf(*each) != Space::Kernel && each->isExternallyVisible() &&
          !each->isInlined())
        need.reachedFrom.push_back(symbolOf(*each).id);
    found.push_back(std::move(need));
  }
  return found;
}

bool mayNeedThroughTemplates(const AstIndex &index) {
  // A template without a body whose specialisations follow is meant to be used through them.
  llvm::DenseSet<clang::DeclarationName> specialised;
  for (const AstIndex::Definition &definition : index.definitions)
    if (definition.function->getTemplateSpecializationKind() == clang::TSK_ExplicitSpecialization)
      specialised.insert(definition.function->getDeclName());
  return llvm::any_of(index.functions, [&](const FunctionDecl *each) {
    if (spaceOf(*each) == Space::Host || !isUndefined(*each) || each->isLocalExternDecl() ||
        specialised.contains(each->getDeclName()))
      return false;
    return each->isCXXClassMember() || each->isOverloadedOperator() ||
           !each->getDeclContext()->getRedeclContext()->lookup(each->getDeclName()).isSingleResult();
  });
}

} // namespace culift
