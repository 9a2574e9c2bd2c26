#pragma once

#include "cli/analysis.h"
#include "cli/scope.h"
#include "machine/toolkits.h"
#include "program/project.h"

namespace culift {

/// The installed toolkit of that release, or with --fetch-toolkit one from the cache.
llvm::Expected<Toolkit> obtainToolkit(const Request &request, Version release, const SourceFacts &sources);

/// With --compile, adds what the compiler says. Without it, says if that is worth asking.
void addCompilerFindings(const Request &request, const Project &project, const Scope &scope, Analysis &analysis);

} // namespace culift
