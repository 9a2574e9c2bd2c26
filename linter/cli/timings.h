#pragma once

#include <chrono>
#include <string>
#include <vector>

#include <llvm/Support/raw_ostream.h>

namespace culift {

/// Where the time of a run went. CPU time includes that of child processes that have ended.
class Timings {
public:
  /// Charges the time since the last call, or since construction, to `phase`.
  void lap(std::string phase);
  void write(llvm::raw_ostream &out) const;

private:
  struct Clocks {
    std::chrono::duration<double> wall{}, cpu{};
  };

  static Clocks now();

  Clocks last_ = now();
  std::vector<std::pair<std::string, Clocks>> phases_;
};

} // namespace culift
