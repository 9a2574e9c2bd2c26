#include "knowledge/table.h"

#include <gtest/gtest.h>

namespace culift {

TEST(Table, BisectionFindsEveryRowAndNothingElse) {
  for (const Row &row : readTable("watched")) {
    ASSERT_EQ(findRows("watched", row["name"]).size(), 1U) << row["name"];
    EXPECT_TRUE(findRows("watched", std::string(row["name"]) + "!").empty());
  }
  EXPECT_TRUE(findRows("watched", "").empty());
  EXPECT_TRUE(findRows("watched", "~").empty());
}

} // namespace culift
