#pragma once

#include "compile/compiler.h"
#include "model/finding.h"

namespace culift {

struct CompileRequest {
  const Project &shown;           ///< As the user has it. The findings stand in its text.
  const Project &fixed;           ///< With all of culift's fixes, which unmask what lies behind them.
  std::span<const Finding> known; ///< What the rules still find there.
  Toolkit target;
  std::optional<Toolkit> former;

  std::function<bool(const Unit &)> isWanted;
  CompileProgress progress;
};

struct CompileReport {
  std::vector<Finding> findings;
  std::string remark; ///< How many units were compiled, and why others were not.
};

llvm::Expected<CompileReport> askCompiler(const CompileRequest &request);

} // namespace culift
