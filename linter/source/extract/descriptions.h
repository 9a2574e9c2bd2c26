#pragma once

#include "model/source_facts.h"
#include "source/preprocess/token_stream.h"

#include <clang/AST/Expr.h>

namespace culift {

/// False for stand-ins, built-ins and what the parser made up.
bool isProjectDeclaration(const clang::Decl &declaration);
/// The template that a function was instantiated from, or else the function; always its first declaration.
const clang::FunctionDecl *patternOf(const clang::FunctionDecl &function);

std::string qualifiedNameOf(const clang::NamedDecl &declaration);
/// See Node::declaration.
Span firstDeclarationOf(const clang::Decl &declaration, const TokenStream &tokens);
/// With typedefs resolved and no outer const. Empty if it is dependent or was made up.
std::string canonicalNameOf(clang::QualType type, const clang::ASTContext &context);

Type describeType(clang::QualType type, const clang::ASTContext &context);
/// The type that an expression has as written, as far as that does not rest on a guess.
Type typeOf(const clang::Expr &expression, const clang::ASTContext &context);
Variable describeVariable(const clang::VarDecl &variable, const TokenStream &tokens);
/// The type and constant value of an expression, as far as they do not rest on a guess. Its span is left empty.
Argument describeValue(const clang::Expr &expression, const clang::ASTContext &context);

/// A call, whether or not Clang could resolve it.
struct CallShape {
  const clang::Expr *callee = nullptr;
  llvm::SmallVector<const clang::Expr *> arguments; ///< As written.
  /// The function called, or else all that the name and the number of arguments allow.
  llvm::SmallVector<const clang::FunctionDecl *, 1> targets;
  const clang::Expr *configuration = nullptr; ///< For a launch: the call that holds its configuration.
};

std::optional<CallShape> asCall(const clang::Stmt &statement, const TokenStream &tokens);

} // namespace culift
