#pragma once

#include "model/version.h"
#include "project/config.h"

namespace culift {

/// Turns settings as they were written, in a flag or in the config, into values. After a wrong one it goes on with
/// a harmless stand-in, and keeps the first complaint.
class ValueReader {
public:
  std::optional<Version> release(const Written &value);
  Version target(const Written &value);
  int gpu(const Written &value);
  std::string rule(const Written &value);
  std::string oneOf(const Written &value, const std::vector<std::string_view> &known);
  std::string macro(const Written &value);
  unsigned jobs(const Written &value);
  /// A flag must name one that exists. The config may name one that a fresh checkout lacks.
  Path folder(const Written &value, bool mustExist);

  llvm::Error takeError() const;

private:
  void complain(const Written &value, std::string_view message);

  std::string complaint_;
};

} // namespace culift
