#include "source/extract/unit_facts.h"

#include "knowledge/known_functions.h"
#include "knowledge/table.h"
#include "knowledge/watched_names.h"
#include "source/extract/annotations.h"
#include "source/extract/descriptions.h"
#include "source/extract/device_graph.h"
#include "source/extract/references.h"
#include "source/extract/syntax_tree.h"
#include "source/recover/parser_input.h"
#include "source/recover/tolerant_parser.h"
#include "source/recover/unemitted_code.h"

#include <clang/Frontend/CompilerInstance.h>

namespace culift {
namespace {

using Space = Function::Space;

constexpr std::string_view kDeviceWait = "cudaDeviceSynchronize";

/// Most host files only include a CUDA header, and their tokens have said all that there is to say.
bool holdsHostFacts(const TokenStream &tokens, const std::vector<Candidate> &candidates) {
  if (llvm::any_of(candidates, [](const Candidate &each) { return each.need != Candidate::Need::DeviceCode; }))
    return true;
  // An operator may clash with the toolkit's own.
  return llvm::any_of(llvm::seq(0, tokens.size()), [&](int at) {
    return tokens[at].is(clang::tok::kw_operator) &&
           hasOperatorsInToolkit(tokens.word(at + (tokens[at + 3].is(clang::tok::kw_const) ? 4 : 3)));
  });
}

/// Instantiation shows which struct a dependent field belongs to, and which method a dependent call reaches.
bool needsInstantiation(const AstIndex &index, const DeviceGraph &graph, const std::vector<Candidate> &candidates) {
  const auto isUnreached = [](const DeviceNeed &need) {
    return need.use != DeviceNeed::Use::HostLaunch && need.use != DeviceNeed::Use::RuntimeCall && need.kernel.empty();
  };
  const auto waitsOnDevice = [&](const Candidate &candidate) {
    const AstIndex::Definition *around =
        candidate.name == kDeviceWait ? index.definitionAround(candidate.tokens.last) : nullptr;
    return around && spaceOf(*around->function) != Space::Host;
  };
  return !index.dependentMembers.empty() || mayNeedThroughTemplates(index) ||
         llvm::any_of(graph.needs(), isUnreached) || llvm::any_of(candidates, waitsOnDevice);
}

using FunctionSet = DeviceGraph::FunctionSet;

FunctionSet closedUnder(FunctionSet functions, llvm::function_ref<FunctionSet(const clang::FunctionDecl &)> step) {
  for (size_t next = 0; next < functions.size(); ++next)
    functions.set_union(step(*functions[next]));
  return functions;
}

bool touchesVolatile(const clang::Stmt *statement) {
  const auto *expression = llvm::dyn_cast_if_present<clang::Expr>(statement);
  const clang::QualType type = expression ? expression->getType() : clang::QualType();
  if (!type.isNull() && (type->isPointerType() ? type->getPointeeType() : type).isVolatileQualified())
    return true;
  return statement && llvm::any_of(statement->children(), touchesVolatile);
}

/// The names that stand somewhere without being called, launched, or handed to a function that only inspects them.
llvm::DenseSet<llvm::StringRef> namesUsedAsValues(const TokenStream &tokens) {
  llvm::DenseSet<llvm::StringRef> names;
  for (int at = 0; at < tokens.size(); ++at) {
    if (tokens[at].isNot(clang::tok::identifier) || tokens.isMemberAccess(at - 1))
      continue;
    const int next = tokens[at + 1].is(clang::tok::less) ? std::max(at, tokens.closingAngle(at + 1)) + 1 : at + 1;
    if (TokenRange configuration; tokens[next].isNot(clang::tok::l_paren) && tokens.launchEnd(next, configuration) < 0)
      names.insert(tokens.word(at));
    else if (behaviourOf(tokens.word(at)) == Behaviour::Inspects)
      at = std::max(at, tokens.partner(next));
  }
  return names;
}

/// See Unit::functions.
FunctionSet functionsOfInterest(const AstIndex &index, const DeviceGraph &graph,
                                const std::vector<LocatedReference> &references, const TokenStream &tokens,
                                const ParseJob &job) {
  FunctionSet chosen = graph.deviceLaunchers(), waiting, textureUsers;
  if (mayNeedLockstep(job, tokens))
    for (const AstIndex::Definition &definition : index.definitions)
      if (spaceOf(*definition.function) != Space::Host && touchesVolatile(definition.function->getBody()))
        chosen.insert(patternOf(*definition.function));
  for (const auto &[reference, token] : references) {
    const AstIndex::Definition *around = index.definitionAround(token);
    if (!around || !tokens.isKept(token))
      continue;
    const clang::FunctionDecl *function = patternOf(*around->function);
    chosen.insert(function);
    if (reference.kind == Reference::Kind::Variable || reference.name.starts_with("textureReference::"))
      textureUsers.insert(function);
    if (reference.name == kDeviceWait && spaceOf(*function) != Space::Host)
      waiting.set_union(graph.reaching(*function));
  }
  for (const AstIndex::Definition &definition : index.definitions)
    if (!definition.function->isCXXClassMember() && isWatchedName(definition.function->getNameAsString()))
      chosen.insert(patternOf(*definition.function));

  chosen = closedUnder(std::move(chosen), [&](const clang::FunctionDecl &function) {
    FunctionSet users;
    if (spaceOf(function) != Space::Host) {
      users = graph.reaching(function);
      users.set_union(graph.launchersOf(function));
    }
    return users;
  });
  chosen.set_union(closedUnder(waiting, [&](const clang::FunctionDecl &each) { return graph.calleesOf(each); }));
  chosen.set_union(closedUnder(textureUsers, [&](const clang::FunctionDecl &each) {
    FunctionSet users = graph.callersOf(each);
    users.set_union(graph.launchersOf(each));
    return users;
  }));
  return chosen;
}

void markUnemitted(std::vector<LocatedReference> &references, const std::vector<TokenRange> &unemitted) {
  for (auto &[reference, token] : references)
    reference.isUnemitted = llvm::any_of(unemitted, [&](TokenRange range) { return range.contains(token); });
}

void copyFacts(const AstIndex &index, const DeviceGraph &graph, std::vector<LocatedReference> references,
               const TokenStream &tokens, const ParseJob &job, Unit &unit) {
  const DeviceGraph::FunctionSet chosen = functionsOfInterest(index, graph, references, tokens, job);
  const llvm::DenseSet<llvm::StringRef> values =
      chosen.empty() ? llvm::DenseSet<llvm::StringRef>() : namesUsedAsValues(tokens);
  llvm::DenseMap<const AstIndex::Definition *, int> positions;
  for (const AstIndex::Definition &definition : index.definitions) {
    if (!chosen.contains(patternOf(*definition.function)))
      continue;
    positions[&definition] = unit.functions.size();
    unit.functions.push_back(describeFunction(*definition.function, tokens));
    const auto *method = llvm::dyn_cast<clang::CXXMethodDecl>(definition.function);
    unit.functions.back().isAddressTaken =
        (method && method->isVirtual()) || (!llvm::isa<clang::CXXConstructorDecl>(definition.function) &&
                                            values.contains(definition.function->getNameAsString()));
    unit.functions.back().isDoubtful = definition.tokens && tokens.isDoubtful(definition.tokens.last);
    unit.functions.back().kernels = graph.kernelsReaching(*definition.function);
  }
  for (auto &[reference, token] : references) {
    const AstIndex::Definition *around = index.definitionAround(token);
    reference.function = positions.lookup_or(around, -1);
    reference.onDevice = (around && spaceOf(*around->function) != Space::Host) ||
                         llvm::any_of(index.deviceLambdas, [&](TokenRange lambda) { return lambda.contains(token); });
    unit.references.push_back(std::move(reference));
  }
  for (const clang::VarDecl *variable : index.deviceVariables)
    unit.variables.push_back(describeVariable(*variable, tokens));
  unit.deviceDefinitions = graph.definitions();
  unit.deviceNeeds = graph.needs();
}

} // namespace

Unit collectUnitFacts(clang::CompilerInstance &compiler, TokenStream &tokens, const Outline &outline,
                      const std::vector<Candidate> &candidates, const ParseJob &job, const Files &files,
                      bool includesToolkit) {
  const bool isCuda = job.language == Language::Cuda;
  Unit unit;
  if (tokens.size() == 0 || (!isCuda && !holdsHostFacts(tokens, candidates)))
    return unit;
  const std::vector<clang::Token> input = makeParserInput(tokens, candidates, job.language, compiler.getPreprocessor());
  parseTolerantly(compiler, tokens, input, [&](llvm::function_ref<void()> instantiate) {
    clang::ASTContext &ast = compiler.getASTContext();
    AstIndex index = indexAst(ast, tokens, candidates);
    std::optional<DeviceGraph> graph(std::in_place, index, tokens, job.keepsDeadCode);
    if (needsInstantiation(index, *graph, candidates)) {
      instantiate();
      index = indexAst(ast, tokens, candidates);
      graph.emplace(index, tokens, job.keepsDeadCode);
    }
    const bool seesToolkit = isCuda || includesToolkit;
    std::vector<LocatedReference> references = confirmReferences(candidates, {tokens, index, ast, files, seesToolkit});
    // Nobody knows what includes a lone header, or calls into it.
    if (!job.isLoneHeader && std::ranges::count(candidates, Candidate::Need::Callers, &Candidate::need) > 0)
      markUnemitted(references, findUnemittedCode(tokens, outline, job.rdc || job.keepsDeadCode));
    copyFacts(index, *graph, std::move(references), tokens, job, unit);
  });
  return unit;
}

} // namespace culift
