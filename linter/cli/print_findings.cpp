#include "cli/print_findings.h"

namespace culift {

Outcome printFindings(const Request &, const Files &, const std::vector<Finding> &findings) {
  return findings.empty() ? Outcome::Clean : Outcome::Problems;
}

} // namespace culift
