#pragma once

#include "source/extract/ast_index.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

namespace clang {
class NamedDecl;
class Stmt;
} // namespace clang

namespace culift {

/// Who calls and launches whom within one pass. A template and its instantiations are one function.
class DeviceGraph {
public:
  using FunctionSet = llvm::SetVector<const clang::FunctionDecl *>;

  /// `keepsDeadCode`: calls under a condition that is always false count too.
  DeviceGraph(const AstIndex &index, const TokenStream &tokens, bool keepsDeadCode);

  /// The function and the device code that reaches it through calls.
  FunctionSet reaching(const clang::FunctionDecl &function) const;
  FunctionSet callersOf(const clang::FunctionDecl &function) const;
  FunctionSet calleesOf(const clang::FunctionDecl &function) const;
  FunctionSet launchersOf(const clang::FunctionDecl &kernel) const;
  /// The device code that launches.
  FunctionSet deviceLaunchers() const;
  /// The names of the kernels that reach it and that the compiler emits.
  std::vector<std::string> kernelsReaching(const clang::FunctionDecl &function) const;

  std::vector<DeviceSymbol> definitions() const;
  std::vector<DeviceNeed> needs() const;

private:
  struct Use {
    DeviceNeed::Use kind;
    const clang::NamedDecl *target; ///< Null for a RuntimeCall.
    const clang::FunctionDecl *user;
    int token;
  };

  void walk(const clang::Stmt *statement, const clang::FunctionDecl *user);
  void noteCall(const clang::FunctionDecl *callee, const clang::FunctionDecl *user, int token);
  void noteLaunch(const clang::FunctionDecl &kernel, const clang::FunctionDecl *user, int token);
  bool isEmittedKernel(const clang::FunctionDecl &function) const;
  DeviceSymbol symbolOf(const clang::NamedDecl &declaration) const;

  const AstIndex &index_;
  const TokenStream &tokens_;
  bool keepsDeadCode_;
  llvm::DenseMap<const clang::FunctionDecl *, FunctionSet> callers_, callees_, launchers_;
  llvm::DenseSet<const clang::FunctionDecl *> usedTemplates_;
  llvm::DenseMap<const clang::FunctionDecl *, std::string> deviceLambdas_; ///< With the host function around each.
  std::vector<Use> uses_;
};

/// Whether the unit declares device code that it does not define, and that a template may reach by a call which only
/// its instantiation resolves: a method, an operator or one of several overloads.
bool mayNeedThroughTemplates(const AstIndex &index);

} // namespace culift
