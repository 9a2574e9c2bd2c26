#pragma once

#include "model/syntax.h"

#include <llvm/ADT/DenseMap.h>

namespace clang {
class FunctionDecl;
class Stmt;
} // namespace clang

namespace culift {

struct ControlFlow {
  FlowGraph graph; ///< Without an entry if Clang could not build it.
  llvm::DenseMap<const clang::Stmt *, FlowPoint> points;
};

ControlFlow controlFlowOf(const clang::FunctionDecl &function);

} // namespace culift
