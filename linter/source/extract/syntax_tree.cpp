#include "source/extract/syntax_tree.h"

#include "source/extract/annotations.h"
#include "source/extract/control_flow.h"
#include "source/extract/descriptions.h"

#include <map>

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringSet.h>

namespace culift {
namespace {

namespace tok = clang::tok;
using Kind = Node::Kind;
using llvm::dyn_cast;
using llvm::isa;

Passing passingTo(clang::QualType parameter) {
  if (!parameter->isReferenceType())
    return Passing::Value;
  return parameter.getNonReferenceType().isConstQualified() ? Passing::ConstReference : Passing::Reference;
}

/// What the conversions that Clang put around `written` do with it. Unknown if they leave it an lvalue.
Passing passingOf(const clang::Expr &outer, const clang::Expr &written) {
  if (written.isPRValue() && !written.isInstantiationDependent())
    return Passing::Value;
  Passing passing = Passing::Unknown;
  for (const clang::Stmt *layer = &outer; layer && layer != &written;
       layer = layer->children().empty() ? nullptr : *layer->child_begin()) {
    if (const auto *cast = dyn_cast<clang::ImplicitCastExpr>(layer);
        cast && cast->getCastKind() == clang::CK_LValueToRValue)
      passing = Passing::Value;
    else if (const auto *made = dyn_cast<clang::CXXConstructExpr>(layer);
             made && made->getConstructor()->getNumParams() > 0)
      passing = made->getConstructor()->isTrivial() ? Passing::Value
                                                    : passingTo(made->getConstructor()->getParamDecl(0)->getType());
  }
  return passing;
}

/// Fills in how `operands` go to the function among `targets` that takes the most liberty with each.
void notePassing(std::span<Node> operands, llvm::ArrayRef<const clang::FunctionDecl *> targets) {
  for (const auto [index, operand] : llvm::enumerate(operands)) {
    if (operand.passing != Passing::Unknown)
      continue;
    for (const clang::FunctionDecl *target : targets) {
      const clang::ParmVarDecl *last = target->parameters().empty() ? nullptr : target->parameters().back();
      const clang::ParmVarDecl *parameter = index < target->getNumParams()    ? target->getParamDecl(index)
                                            : last && last->isParameterPack() ? last
                                                                              : nullptr;
      operand.passing = std::max(operand.passing, parameter ? passingTo(parameter->getType().getNonPackExpansionType())
                                                            : Passing::Value);
    }
  }
}

void noteObject(Node &object, const clang::FunctionDecl &function) {
  if (const auto *method = dyn_cast<clang::CXXMethodDecl>(&function); method && object.passing != Passing::Value)
    object.passing = std::max(object.passing,
                              method->isConst() || method->isStatic() ? Passing::ConstReference : Passing::Reference);
}

class TreeBuilder {
public:
  TreeBuilder(const TokenStream &tokens, const clang::FunctionDecl &declaration, Function &function)
      : tokens_(tokens), context_(declaration.getASTContext()), function_(function), flow_(controlFlowOf(declaration)) {
    function.flow = flow_.graph;
  }

  Node build(const clang::Stmt *statement) {
    if (!statement)
      return {Kind::Empty};
    if (const auto *attributed = dyn_cast<clang::AttributedStmt>(statement))
      return build(attributed->getSubStmt());
    const auto *outer = dyn_cast<clang::Expr>(statement);
    const clang::Expr *expression = outer ? withoutImplicit(outer) : nullptr;
    if (expression)
      statement = expression;
    const TokenRange range = tokens_.rangeOf(statement->getSourceRange());
    Node node{Kind::Other, tokens_.span(range), tokens_.site(range)};
    node.point = flow_.points.lookup(statement);
    if (!expression) {
      covered_.insert(range.first);
      fillStatement(node, *statement);
      return node;
    }
    node.type = typeOf(*expression, context_);
    node.value = describeValue(*expression, context_).value;
    node.passing = passingOf(*outer, *expression);
    fillExpression(node, *expression, range);
    return node;
  }

  /// Whether every use of a variable, every jump and every launch among the tokens made it into the tree.
  bool coversAll(TokenRange body) const {
    llvm::StringSet<> variables;
    for (const Variable &variable : llvm::concat<const Variable>(function_.parameters, function_.locals))
      if (!constants_.contains(variable.firstDeclaration))
        variables.insert(variable.name);
    for (int at = body.first; at <= body.last; at = tokens_.endOfMerged(at) + 1) {
      TokenRange configuration;
      const bool isVariable = tokens_[at].is(tok::identifier) && variables.contains(tokens_.word(at)) &&
                              !tokens_.isMemberAccess(at - 1) && tokens_[at - 1].isNot(tok::coloncolon);
      const bool matters = isVariable || tokens_.launchEnd(at, configuration) >= 0 ||
                           (tokens_[at].is(tok::identifier) && tokens_[at - 1].isOneOf(tok::semi, tok::l_brace) &&
                            tokens_[at + 1].is(tok::l_paren)) ||
                           tokens_[at].isOneOf(tok::kw_if, tok::kw_for, tok::kw_do, tok::kw_switch, tok::kw_return,
                                               tok::kw_break, tok::kw_continue, tok::kw_goto, tok::kw_asm);
      if (!tokens_.isKept(at) || (matters && !covered_.contains(at)))
        return false;
    }
    return true;
  }

  bool hidesConstantUse(TokenRange body) const {
    return llvm::any_of(llvm::make_second_range(constants_), [&](llvm::StringRef name) {
      return llvm::any_of(llvm::seq(body.first, body.last),
                          [&](int at) { return tokens_.word(at) == name && !covered_.contains(at); });
    });
  }

private:
  const clang::Expr *withoutImplicit(const clang::Expr *expression) const {
    for (const clang::Expr *before = nullptr; before != expression;) {
      before = expression;
      expression = expression->IgnoreUnlessSpelledInSource()->IgnoreParens();
      // A name whose declaration has an error, or a value that failed to convert, is wrapped like this.
      const auto *failed = dyn_cast<clang::RecoveryExpr>(expression);
      if (failed && failed->subExpressions().size() == 1 &&
          failed->getSourceRange() == failed->subExpressions().front()->getSourceRange())
        expression = failed->subExpressions().front();
    }
    return expression;
  }

  void fill(Node &node, Kind kind, std::initializer_list<const clang::Stmt *> children, std::string text = "") {
    node.kind = kind;
    node.text = std::move(text);
    node.children.reserve(children.size());
    for (const clang::Stmt *child : children)
      node.children.push_back(build(child));
  }

  template <typename Statements>
  void appendAll(Node &node, const Statements &statements) {
    node.children.reserve(node.children.size() + llvm::range_size(statements));
    for (const clang::Stmt *child : statements)
      if (child && !isa<clang::CXXDefaultArgExpr>(child))
        node.children.push_back(build(child));
  }

  void addLocal(const clang::VarDecl &variable) {
    covered_.insert(tokens_.indexOf(variable.getLocation()));
    function_.locals.push_back(describeVariable(variable, tokens_));
    if (variable.getIdentifier() && variable.getType().isConstQualified() && variable.getInit() &&
        !isa<clang::ParmVarDecl>(variable) && describeValue(*variable.getInit(), context_).value)
      constants_.emplace(function_.locals.back().firstDeclaration, variable.getName());
  }

  Node buildVariable(const clang::VarDecl &variable, bool withInitializer = true) {
    addLocal(variable);
    const Variable &local = function_.locals.back();
    Node node{Kind::Variable,
              local.span,
              tokens_.site(tokens_.rangeOf(variable.getSourceRange())),
              local.name,
              local.type,
              std::nullopt,
              local.firstDeclaration};
    const clang::Expr *initializer = withInitializer ? variable.getInit() : nullptr;
    const auto *construction = llvm::dyn_cast_if_present<clang::CXXConstructExpr>(initializer);
    if (initializer && (!construction || construction->getSourceRange() != clang::SourceRange(variable.getLocation())))
      node.children.push_back(build(initializer));
    return node;
  }

  void fillIf(Node &node, const clang::IfStmt &choice) {
    const clang::Stmt *condition = choice.getConditionVariableDeclStmt();
    fill(node, Kind::If, {condition ? condition : choice.getCond(), choice.getThen()});
    if (choice.getElse())
      node.children.push_back(build(choice.getElse()));
    if (choice.getInit())
      node.children[0] = {
          Kind::Other, {}, node.children[0].site, "", {}, {}, {}, {build(choice.getInit()), node.children[0]}};
  }

  void fillStatement(Node &node, const clang::Stmt &statement) {
    if (const auto *choice = dyn_cast<clang::IfStmt>(&statement)) {
      fillIf(node, *choice);
    } else if (const auto *loop = dyn_cast<clang::ForStmt>(&statement)) {
      fill(node, Kind::Loop, {loop->getInit(), loop->getCond(), loop->getInc(), loop->getBody()}, "for");
    } else if (const auto *loop = dyn_cast<clang::WhileStmt>(&statement)) {
      fill(node, Kind::Loop, {nullptr, loop->getCond(), nullptr, loop->getBody()}, "while");
    } else if (const auto *loop = dyn_cast<clang::DoStmt>(&statement)) {
      fill(node, Kind::Loop, {nullptr, loop->getCond(), nullptr, loop->getBody()}, "do");
    } else if (const auto *loop = dyn_cast<clang::CXXForRangeStmt>(&statement)) {
      fill(node, Kind::Loop, {nullptr, loop->getRangeInit(), nullptr, loop->getBody()}, "range");
      node.children[0] = buildVariable(*loop->getLoopVariable(), /*withInitializer=*/false);
    } else if (const auto *cases = dyn_cast<clang::SwitchStmt>(&statement)) {
      fill(node, Kind::Switch, {cases->getCond(), cases->getBody()});
    } else if (const auto *label = dyn_cast<clang::SwitchCase>(&statement)) {
      const auto *valued = dyn_cast<clang::CaseStmt>(label);
      fill(node, Kind::Case, {valued ? valued->getLHS() : nullptr, label->getSubStmt()});
    } else if (const auto *declaration = dyn_cast<clang::DeclStmt>(&statement)) {
      node.kind = Kind::Declaration;
      for (const clang::Decl *each : declaration->decls())
        if (const auto *variable = dyn_cast<clang::VarDecl>(each))
          node.children.push_back(buildVariable(*variable));
    } else if (isa<clang::BreakStmt, clang::ContinueStmt, clang::GotoStmt>(statement)) {
      const int keyword = tokens_.indexOf(statement.getBeginLoc());
      fill(node, Kind::Jump, {}, tokens_.spelling({keyword, keyword}));
    } else {
      node.kind = isa<clang::CompoundStmt>(statement) ? Kind::Block
                  : isa<clang::ReturnStmt>(statement) ? Kind::Return
                  : isa<clang::LabelStmt>(statement)  ? Kind::Label
                  : isa<clang::AsmStmt>(statement)    ? Kind::Assembly
                  : isa<clang::NullStmt>(statement)   ? Kind::Empty
                                                      : Kind::Other;
      appendAll(node, statement.children());
    }
  }

  void fillCall(Node &node, const CallShape &call) {
    fill(node, call.configuration ? Kind::Launch : Kind::Call, {call.callee});
    if (node.children[0].kind == Kind::Name || node.children[0].kind == Kind::Member)
      node.text = node.children[0].text;
    if (call.targets.size() == 1) {
      node.text = qualifiedNameOf(*call.targets[0]);
      node.declaration = firstDeclarationOf(*call.targets[0], tokens_);
    }
    if (call.configuration) {
      const int chevrons = tokens_.indexOf(call.configuration->getBeginLoc());
      TokenRange values;
      tokens_.launchEnd(chevrons, values);
      covered_.insert(chevrons);
      Node block{Kind::Block, tokens_.span(values), tokens_.site(values)};
      appendAll(block, llvm::drop_begin(call.configuration->children()));
      node.children.push_back(std::move(block));
    }
    const size_t first = node.children.size();
    appendAll(node, call.arguments);
    notePassing(std::span(node.children).subspan(first), call.targets);
    // Neither C nor a launch has references.
    if (call.configuration || !context_.getLangOpts().CPlusPlus)
      for (Node &argument : std::span(node.children).subspan(first))
        argument.passing = Passing::Value;
    Node &callee = node.children.front();
    for (const clang::FunctionDecl *target : call.targets)
      noteObject(callee.kind == Kind::Member && !callee.children.empty() ? callee.children.front() : callee, *target);
  }

  void fillName(Node &node, const clang::NamedDecl *declaration, TokenRange range, std::string spelled = "") {
    covered_.insert(range.first);
    fill(node, Kind::Name, {}, declaration ? qualifiedNameOf(*declaration) : std::move(spelled));
    if (declaration)
      node.declaration = firstDeclarationOf(*declaration, tokens_);
  }

  /// Operators and members are told by their tokens, which serves the built-in, overloaded, dependent and failed alike.
  void fillByTokens(Node &node, const clang::Expr &expression, TokenRange range) {
    llvm::SmallVector<const clang::Stmt *, 3> operands;
    llvm::copy_if(expression.children(), std::back_inserter(operands),
                  [&](const clang::Stmt *child) { return child && tokens_.rangeOf(child->getSourceRange()); });
    if (isa<clang::CXXOperatorCallExpr>(expression) && !operands.empty())
      operands.erase(operands.begin());
    if (const auto *member = dyn_cast<clang::MemberExpr>(&expression)) {
      fill(node, Kind::Member, {member->isImplicitAccess() ? nullptr : member->getBase()},
           member->getMemberDecl()->getNameAsString());
      node.declaration = firstDeclarationOf(*member->getMemberDecl(), tokens_);
      covered_.insert(range.first);
      return;
    }
    appendAll(node, operands);
    if (operands.empty() || !range)
      return;
    if (const auto *call = dyn_cast<clang::CXXOperatorCallExpr>(&expression); call && call->getDirectCallee()) {
      const clang::FunctionDecl *target = call->getDirectCallee();
      noteObject(node.children.front(), *target);
      notePassing(std::span(node.children).subspan(isa<clang::CXXMethodDecl>(target) ? 1 : 0), target);
    }
    const TokenRange first = tokens_.rangeOf(operands[0]->getSourceRange());
    const int next = first.last + 1;
    if (first.first > range.first && operands.size() == 1 &&
        tok::getPunctuatorSpelling(tokens_[range.first].getKind())) {
      node.kind = Kind::Unary;
      node.text = tokens_.spelling({range.first, range.first});
    } else if (first.first == range.first && next <= range.last) {
      node.kind = tokens_.isMemberAccess(next)      ? Kind::Member
                  : tokens_[next].is(tok::l_square) ? Kind::Subscript
                  : tokens_[next].is(tok::question) ? Kind::Conditional
                  : operands.size() == 2            ? Kind::Binary
                                                    : Kind::Unary;
      if (node.kind == Kind::Member)
        node.text = tokens_.word(next + 1);
      else if (node.kind == Kind::Binary || node.kind == Kind::Unary)
        node.text = tokens_.spelling({next, next});
    }
  }

  void fillExpression(Node &node, const clang::Expr &expression, TokenRange range) {
    if (const std::optional<CallShape> call = asCall(expression, tokens_)) {
      fillCall(node, *call);
    } else if (const auto *name = dyn_cast<clang::DeclRefExpr>(&expression)) {
      fillName(node, name->getDecl(), range);
    } else if (const auto *names = dyn_cast<clang::UnresolvedLookupExpr>(&expression)) {
      const std::string spelled = names->getName().getAsString();
      fillName(node, names->getNumDecls() == 1 ? *names->decls_begin() : nullptr, range,
               spelled.substr(0, spelled.find('<')));
    } else if (const auto *methods = dyn_cast<clang::UnresolvedMemberExpr>(&expression);
               methods && methods->isImplicitAccess()) {
      covered_.insert(range.first);
      fill(node, Kind::Member, {nullptr}, methods->getName().getAsString());
    } else if (const auto *lambda = dyn_cast<clang::LambdaExpr>(&expression)) {
      for (int at = range.first; at < tokens_.partner(range.first); ++at)
        covered_.insert(at);
      for (const clang::ParmVarDecl *parameter : lambda->getCallOperator()->parameters())
        addLocal(*parameter);
      fill(node, Kind::Lambda, {lambda->getBody()});
    } else if (isa<clang::ExplicitCastExpr, clang::CXXConstructExpr, clang::CXXUnresolvedConstructExpr,
                   clang::ParenListExpr>(expression)) {
      covered_.insert(range.first);
      node.kind = Kind::Cast;
      appendAll(node, expression.children());
      if (const auto *made = dyn_cast<clang::CXXConstructExpr>(&expression))
        notePassing(node.children, made->getConstructor());
    } else if (const auto *list = dyn_cast<clang::InitListExpr>(&expression)) {
      appendAll(node, (list->getSyntacticForm() ? list->getSyntacticForm() : list)->children());
    } else if (const auto *string = dyn_cast<clang::StringLiteral>(&expression)) {
      fill(node, Kind::Literal, {}, string->getBytes().str());
    } else if (isa<clang::IntegerLiteral, clang::FloatingLiteral, clang::CharacterLiteral, clang::CXXBoolLiteralExpr,
                   clang::CXXNullPtrLiteralExpr>(expression)) {
      node.kind = Kind::Literal;
    } else {
      fillByTokens(node, expression, range);
    }
  }

  const TokenStream &tokens_;
  const clang::ASTContext &context_;
  Function &function_;
  ControlFlow flow_;
  llvm::SmallDenseSet<int> covered_;
  std::map<Span, llvm::StringRef> constants_;
};

} // namespace

TokenRange extentOf(const clang::FunctionDecl &function, const TokenStream &tokens) {
  const clang::Decl *outer = function.getDescribedFunctionTemplate();
  TokenRange extent = tokens.rangeOf((outer ? outer : &function)->getSourceRange());
  for (;;) {
    const int before = extent.first - 1;
    if (tokens[before].is(tok::r_paren) && tokens[tokens.partner(before) - 1].is(tok::kw___attribute))
      extent.first = tokens.partner(before) - 1;
    else if (tokens[before].is(tok::string_literal) && tokens[before - 1].is(tok::kw_extern))
      extent.first = before - 1;
    else
      return extent;
  }
}

Function describeFunction(const clang::FunctionDecl &function, const TokenStream &tokens) {
  Function described{qualifiedNameOf(function), tokens.place(tokens.indexOf(function.getLocation())),
                     firstDeclarationOf(function, tokens), tokens.site(extentOf(function, tokens))};
  if (const clang::FunctionTemplateDecl *generic = function.getDescribedFunctionTemplate()) {
    described.templateHeader = tokens.span(tokens.rangeOf(generic->getTemplateParameters()->getSourceRange()));
    for (const clang::NamedDecl *parameter : *generic->getTemplateParameters())
      described.templateParameters.push_back(parameter->getNameAsString());
  }
  described.space = spaceOf(function);
  described.isMember = isa<clang::CXXMethodDecl>(function);
  described.isInternal = !function.isExternallyVisible();
  for (const clang::ParmVarDecl *parameter : function.parameters())
    described.parameters.push_back(describeVariable(*parameter, tokens));
  TreeBuilder builder(tokens, function, described);
  described.body = builder.build(function.getBody());
  const TokenRange body = function.getBody() ? tokens.rangeOf(function.getBody()->getSourceRange()) : TokenRange();
  described.complete = function.getBody() && builder.coversAll(body);
  described.hidesConstantUse = body && builder.hidesConstantUse(body);
  return described;
}

} // namespace culift
