#include "cli/progress_bar.h"

#include <gtest/gtest.h>

namespace culift {
namespace {

using std::chrono::milliseconds;

/// What a terminal is sent when one of three units is done at each of `moments`.
std::string drawn(size_t columns, std::initializer_list<milliseconds> moments) {
  std::string text;
  llvm::raw_string_ostream out(text);
  {
    const ProgressBar::Clock::time_point start;
    ProgressBar bar(out, columns, start);
    for (const milliseconds moment : moments)
      bar.update(1, 3, start + moment);
  }
  return text;
}

TEST(ProgressBar, AShortRunShowsNothing) { EXPECT_EQ(drawn(80, {milliseconds(999)}), ""); }

TEST(ProgressBar, NothingIsDrawnOffATerminal) { EXPECT_EQ(drawn(0, {milliseconds(5000)}), ""); }

TEST(ProgressBar, ItIsDrawnSparinglyAndWiped) {
  EXPECT_EQ(drawn(80, {milliseconds(1000), milliseconds(1001)}),
            "\r\033[KParsing [==========                    ] 1/3 units\r\033[K");
}

TEST(ProgressBar, ItNeverWraps) { EXPECT_EQ(drawn(8, {milliseconds(1000)}), "\r\033[KParsing\r\033[K"); }

} // namespace
} // namespace culift
