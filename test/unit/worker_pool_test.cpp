#include "source/run/worker_pool.h"

#include <map>
#include <unistd.h>

#include <gtest/gtest.h>

namespace culift {

TEST(WorkerPool, ACrashOrAHangCostsOneTask) {
  const auto task = [](size_t index) {
    if (index == 1)
      std::abort();
    if (index == 2)
      pause();
    return std::string(index * 100'000, 'x');
  };
  std::map<size_t, std::string> outcomes;
  WorkerLimits limits{2, std::chrono::seconds(2)};
  runIsolated({0, 1, 2, 3, 4, 5}, limits, task, [&](size_t index, llvm::Expected<std::string> bytes) {
    outcomes[index] = bytes ? std::to_string(bytes->size()) : llvm::toString(bytes.takeError());
  });
  const std::map<size_t, std::string> expected{{0, "0"},
                                               {1, "the parser crashed"},
                                               {2, "the parser took longer than the limit of 2 s"},
                                               {3, "300000"},
                                               {4, "400000"},
                                               {5, "500000"}};
  EXPECT_EQ(outcomes, expected);
}

TEST(WorkerPool, SaysWhichTasksCameAfterTheTimeWasSpent) {
  WorkerLimits limits{.timeInAll = std::chrono::seconds(0)};
  std::vector<std::string> outcomes;
  const auto note = [&](size_t, llvm::Expected<std::string> bytes) {
    outcomes.push_back(bytes ? *bytes : llvm::toString(bytes.takeError()));
  };
  const auto task = [](size_t) { return "done"; };
  runIsolated({0, 1}, limits, task, note);
  runIsolated({2}, limits, task, note);
  ASSERT_EQ(outcomes.size(), 3);
  EXPECT_EQ(std::ranges::count(outcomes, "done"), 1);
  EXPECT_TRUE(outcomes.back().starts_with("not checked: parsing reached the limit of 0 s"));
}

} // namespace culift
