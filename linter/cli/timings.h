#pragma once

#include <chrono>
#include <string>
#include <vector>

#include <llvm/Support/raw_ostream.h>

namespace culift {

/// Where the time of a run went. CPU time includes that of child processes that have ended.
class Timings {
public:
  /// Charges the time since the last call, or since construction, to `phase`, or if it is brief to `ifBrief`.
  void lap(std::string_view phase, std::string_view ifBrief = "");
  void write(llvm::raw_ostream &out) const;

private:
  struct Clocks {
    std::chrono::duration<double> wall{}, cpu{};

    void operator+=(const Clocks &other) {
      wall += other.wall;
      cpu += other.cpu;
    }
  };

  static Clocks now();

  Clocks last_ = now();
  std::vector<std::pair<std::string, Clocks>> phases_;
};

} // namespace culift
