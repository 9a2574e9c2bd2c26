#include "cli/timings.h"

#include <sys/resource.h>

#include <fmt/format.h>

namespace culift {

Timings::Clocks Timings::now() {
  Clocks clocks{.wall = std::chrono::steady_clock::now().time_since_epoch()};
  for (const auto whose : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(whose, &usage);
    for (const timeval time : {usage.ru_utime, usage.ru_stime})
      clocks.cpu += std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
  }
  return clocks;
}

void Timings::lap(std::string phase) {
  const Clocks before = std::exchange(last_, now());
  phases_.emplace_back(std::move(phase), Clocks{last_.wall - before.wall, last_.cpu - before.cpu});
}

void Timings::write(llvm::raw_ostream &out) const {
  const auto row = [&](std::string_view phase, const Clocks &clocks) {
    out << fmt::format("{:8.3f} {:8.3f}  {}\n", clocks.wall.count(), clocks.cpu.count(), phase);
  };
  out << "  wall s    CPU s  phase\n";
  Clocks total;
  for (const auto &[phase, clocks] : phases_) {
    row(phase, clocks);
    total.wall += clocks.wall;
    total.cpu += clocks.cpu;
  }
  row("total", total);
}

} // namespace culift
