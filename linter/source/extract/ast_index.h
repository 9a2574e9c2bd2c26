#pragma once

#include "source/preprocess/candidates.h"

#include <map>

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringMap.h>

namespace clang {
class ASTContext;
class Expr;
class FunctionDecl;
class VarDecl;
} // namespace clang

namespace culift {

/// What the parse says about the tokens of a pass.
struct AstIndex {
  /// A declaration in the project whose name is a watched word.
  struct OwnName {
    std::string qualified;
    int token = 0;
    TokenRange scope; ///< Of a local name.
    bool isField = false;
    bool isMember = false;
    bool needsQualifier = false; ///< Directly in a namespace that is neither inline nor unnamed.
    bool isPrototype = false;    ///< A function that the unit does not define.
  };
  struct Definition {
    const clang::FunctionDecl *function = nullptr;
    TokenRange tokens;
  };
  struct MemberUse {
    std::string owner; ///< The stand-in struct; empty for the project's own.
    int objectStart = -1;
  };
  struct CallUse {
    std::vector<const clang::Expr *> arguments;
    std::vector<TokenRange> argumentTokens;
    bool fitsOwnFunction = false; ///< Without converting an argument.
    bool isRefused = false;       ///< It passes floating-point numbers, which no function of the project takes.
  };

  llvm::StringMap<std::vector<OwnName>> ownNames;
  std::vector<Definition> definitions; ///< As written, in order.
  /// Every function of the project, defined or not, and every instantiation.
  std::vector<const clang::FunctionDecl *> functions;
  std::vector<TokenRange> deviceLambdas;
  std::vector<const clang::VarDecl *> deviceVariables;      ///< Textures and surfaces too.
  llvm::DenseMap<int, MemberUse> members;                   ///< By the member's token.
  llvm::DenseMap<int, const clang::VarDecl *> variableUses; ///< Of names that a texture or surface has.
  std::map<int, CallUse> calls;                             ///< By the closing parenthesis.
  /// The local variables that hide a texture or surface, each with its scope.
  std::vector<std::pair<llvm::StringRef, TokenRange>> hiders;
  llvm::DenseSet<int> dependentMembers; ///< The tokens of those whose struct only a template's arguments tell.

  /// The innermost one, or null.
  const Definition *definitionAround(int token) const;
};

/// Indexes what concerns the candidates, and all that links on the device.
AstIndex indexAst(clang::ASTContext &context, const TokenStream &tokens, const std::vector<Candidate> &candidates);

} // namespace culift
