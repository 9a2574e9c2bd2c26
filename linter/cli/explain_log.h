#pragma once

#include "cli/request.h"

namespace culift {

/// Prints the causes of the errors in a build log or a program's output, as text or JSON. Inside a project each cause
/// comes with the findings that show its place.
llvm::Expected<Outcome> explainLog(std::string_view log, const ProjectFlags &flags);

} // namespace culift
