#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <string>

#include <llvm/Support/Error.h>

namespace culift {

struct WorkerLimits {
  unsigned processes = 1;
  std::chrono::seconds timePerTask{120};
  std::chrono::seconds timeInAll{3600}; ///< Summed over the tasks. Once it is spent, no more are started.
  std::chrono::steady_clock::duration timeSpent{};
};

/// Runs the tasks in forked processes, so that a crash, a hang or a lack of memory costs one
/// task. `finished` is called in this process, in any order, with each task's bytes or with what became of it.
void runIsolated(std::deque<size_t> tasks, WorkerLimits &limits, const std::function<std::string(size_t)> &task,
                 const std::function<void(size_t, llvm::Expected<std::string>)> &finished);

} // namespace culift
