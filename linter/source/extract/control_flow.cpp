#include "source/extract/control_flow.h"

#include <clang/AST/Decl.h>
#include <clang/Analysis/CFG.h>

namespace culift {

ControlFlow controlFlowOf(const clang::FunctionDecl &function) {
  clang::CFG::BuildOptions options;
  options.setAllAlwaysAdd();
  const std::unique_ptr<clang::CFG> graph =
      clang::CFG::buildCFG(&function, function.getBody(), &function.getASTContext(), options);
  ControlFlow flow;
  if (!graph)
    return flow;
  flow.graph.entry = graph->getEntry().getBlockID();
  flow.graph.successors.resize(graph->getNumBlockIDs());
  for (const clang::CFGBlock *block : *graph) {
    const int number = block->getBlockID();
    for (const clang::CFGBlock *next : block->succs())
      if (next)
        flow.graph.successors[number].push_back(next->getBlockID());
    for (const auto [step, element] : llvm::enumerate(*block))
      if (const std::optional<clang::CFGStmt> statement = element.getAs<clang::CFGStmt>())
        flow.points[statement->getStmt()] = {number, static_cast<int>(step)};
  }
  return flow;
}

} // namespace culift
