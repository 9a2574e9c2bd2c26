#pragma once

#include <chrono>
#include <mutex>

#include <llvm/Support/raw_ostream.h>

namespace culift {

/// One line that is redrawn in place and wiped at the end. A run that is over within a second never shows it.
class ProgressBar {
public:
  using Clock = std::chrono::steady_clock;

  /// With no columns, as off a terminal, nothing is drawn.
  ProgressBar(llvm::raw_ostream &out, size_t columns, Clock::time_point start = Clock::now());
  ProgressBar(const ProgressBar &) = delete;
  ProgressBar &operator=(const ProgressBar &) = delete;
  ~ProgressBar();

  /// May be called from any thread.
  void update(size_t done, size_t total, Clock::time_point now = Clock::now());

  std::string_view activity = "Parsing";

private:
  llvm::raw_ostream &out_;
  size_t columns_;
  Clock::time_point nextDrawing_;
  bool isDrawn_ = false;
  std::mutex mutex_;
};

/// The width of the terminal on standard error: 0 if there is none that can redraw a line.
size_t terminalColumns();

} // namespace culift
