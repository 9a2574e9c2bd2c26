#pragma once

#include "model/finding.h"

namespace culift {

inline std::string_view severityName(Severity severity) {
  return severity == Severity::Error ? "error" : severity == Severity::Warning ? "warning" : "note";
}

} // namespace culift
