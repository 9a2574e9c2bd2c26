#include "cli/timings.h"

#include <algorithm>
#include <sys/resource.h>
#include <utility>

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

void Timings::lap(std::string_view phase, std::string_view ifBrief) {
  constexpr std::chrono::milliseconds kBrief(20);
  const Clocks before = std::exchange(last_, now());
  const Clocks spent{last_.wall - before.wall, last_.cpu - before.cpu};
  if (!ifBrief.empty() && spent.cpu < kBrief)
    phase = ifBrief;
  const auto known = std::ranges::find_if(phases_, [&](const auto &each) { return each.first == phase; });
  (known == phases_.end() ? phases_.emplace_back(phase, Clocks()) : *known).second += spent;
}

void Timings::write(llvm::raw_ostream &out) const {
  const auto row = [&](std::string_view phase, const Clocks &clocks) {
    out << fmt::format("{:8.3f} {:8.3f}  {}\n", clocks.wall.count(), clocks.cpu.count(), phase);
  };
  out << "  wall s    CPU s  phase\n";
  Clocks total;
  for (const auto &[phase, clocks] : phases_) {
    row(phase, clocks);
    total += clocks;
  }
  row("total", total);
}

} // namespace culift
