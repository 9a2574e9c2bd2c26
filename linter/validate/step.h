#pragma once

#include "model/finding.h"

#include <chrono>

namespace culift {

struct ValidationStep {
  enum class Status { Passed, Failed, Skipped };

  Status status = Status::Skipped;
  std::string summary;
  std::vector<std::string> details; ///< One line each.
  std::vector<Finding> findings;    ///< Those that account for a failure.
  std::string name;
  Path log; ///< Empty if no command ran.
  std::chrono::milliseconds time{};

  static ValidationStep passed(std::string summary, std::vector<std::string> details = {}) {
    return {Status::Passed, std::move(summary), std::move(details)};
  }
  static ValidationStep failed(std::string summary, std::vector<std::string> details = {}) {
    return {Status::Failed, std::move(summary), std::move(details)};
  }
  static ValidationStep skipped(std::string reason) { return {Status::Skipped, std::move(reason)}; }
};

} // namespace culift
