#pragma once

#include "machine/survey.h"
#include "model/settings.h"

namespace culift {

struct MachineProblem {
  Severity severity = Severity::Error;
  std::string_view check; ///< "toolkit", "selection", "host-compiler", "driver" or "gpu".
  std::string message;
  std::string remedy;
};

/// What stands between the machine and building and running with `settings.to`, the worst first.
std::vector<MachineProblem> diagnose(const MachineSurvey &survey, const Settings &settings);

} // namespace culift
