#include "cli/progress_bar.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <fmt/format.h>

namespace culift {
namespace {

constexpr std::chrono::seconds kPatience(1);
constexpr std::chrono::milliseconds kBetweenDrawings(100);
constexpr size_t kCells = 30;
constexpr std::string_view kWipeLine = "\r\033[K";

} // namespace

ProgressBar::ProgressBar(llvm::raw_ostream &out, size_t columns, Clock::time_point start)
    : out_(out), columns_(columns), nextDrawing_(start + kPatience) {}

ProgressBar::~ProgressBar() {
  if (isDrawn_)
    out_ << kWipeLine;
}

void ProgressBar::update(size_t done, size_t total, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  if (columns_ == 0 || total == 0 || now < nextDrawing_)
    return;
  nextDrawing_ = now + kBetweenDrawings;
  isDrawn_ = true;
  const std::string filled(kCells * std::min(done, total) / total, '=');
  const std::string line = fmt::format("{} [{:<{}}] {}/{} units", activity, filled, kCells, done, total);
  // A line that wraps could not be wiped.
  out_ << std::string(kWipeLine) + line.substr(0, columns_ - 1);
}

size_t terminalColumns() {
  constexpr size_t kUsualColumns = 80;
  const char *terminal = std::getenv("TERM");
  winsize size{};
  if (!terminal || std::string_view(terminal) == "dumb" || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
    return 0;
  return size.ws_col ? size.ws_col : kUsualColumns;
}

} // namespace culift
