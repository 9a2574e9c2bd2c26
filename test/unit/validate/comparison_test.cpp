#include "validate/comparison.h"

#include <gtest/gtest.h>

namespace culift {
namespace {

bool areEqual(std::string_view baseline, std::string_view upgraded, double tolerance, const std::string &ignored = "") {
  return compareOutputs(baseline, baseline, upgraded, {tolerance, ignored}).status == ValidationStep::Status::Passed;
}

TEST(Comparison, IsExactWithoutATolerance) {
  EXPECT_TRUE(areEqual("x=1.5\n", "x=1.5\n", 0));
  EXPECT_FALSE(areEqual("x=1.5\n", "x=1.5000001\n", 0));
}

TEST(Comparison, ToleranceIsRelativeAboveOneAndAbsoluteBelow) {
  EXPECT_TRUE(areEqual("[1.0e9, 1e-9]", "[1.0000005e9, -2e-9]", 1e-6));
  EXPECT_TRUE(areEqual("a  0.000 2", "a -0.000 2.0000001", 1e-6));
  EXPECT_FALSE(areEqual("1.0e9", "1.000002e9", 1e-6));
  EXPECT_FALSE(areEqual("0.5", "-0.5", 1e-6));
}

TEST(Comparison, ToleranceExcusesNothingElse) {
  EXPECT_FALSE(areEqual("count 1000000", "count 1000001", 0.1));
  EXPECT_FALSE(areEqual("1.0", "nan", 0.1));
  EXPECT_FALSE(areEqual("1.0", "1e999", 0.1));
  EXPECT_FALSE(areEqual("1.0 ok", "1.0 bad", 0.1));
  EXPECT_FALSE(areEqual("1.0", "1.0 2.0", 0.1));
  EXPECT_FALSE(areEqual("1.0\n2.0\n", "1.0\n", 0.1));
}

TEST(Comparison, NoOutputProvesNothing) {
  EXPECT_TRUE(areEqual("took 1 s\nok\n", "ok\ntook 2 s\n", 0, "^took"));
  EXPECT_FALSE(areEqual("took 1 s\n", "took 2 s\n", 0, "^took"));
  EXPECT_FALSE(areEqual("", "", 0));
}

} // namespace
} // namespace culift
