#include "knowledge/binary_interface.h"

#include "knowledge/table.h"
#include "text/shell_quoting.h"

#include <gtest/gtest.h>

namespace culift {
namespace {

TEST(BinaryInterface, EveryRowOfTheSortedTablesIsFound) {
  for (const Row &row : readTable("runtime-exports"))
    EXPECT_TRUE(lifetimeOfSymbol(row["symbol"])) << row["symbol"];
  for (const Row &row : readTable("sonames"))
    EXPECT_TRUE(lifetimeOfSoname(row["soname"])) << row["soname"];
  for (const Row &row : readTable("abi-changes"))
    EXPECT_FALSE(abiChangesOf(row["symbol"]).empty()) << row["symbol"];
}

TEST(BinaryInterface, ClaimsNothingBetweenMeasuredReleases) {
  const Lifetime prefetch = *lifetimeOfSymbol("cudaMemPrefetchAsync_v2");
  EXPECT_TRUE(prefetch.isMissingFrom({12, 0}));
  EXPECT_FALSE(prefetch.isMissingFrom({12, 1}));
  EXPECT_FALSE(prefetch.isMissingFrom({12, 9}));
  EXPECT_TRUE(prefetch.isMissingFrom({13, 0}));
}

TEST(BinaryInterface, MachineCodeStaysInItsMajorVersionAndPtxDoesNot) {
  using enum DeviceImage::Kind;
  EXPECT_TRUE((DeviceImage{Machine, 80}.runsOn(89)));
  EXPECT_FALSE((DeviceImage{Machine, 86}.runsOn(80)));
  EXPECT_FALSE((DeviceImage{Machine, 80}.runsOn(90)));
  EXPECT_TRUE((DeviceImage{Ptx, 52}.runsOn(120)));
  EXPECT_FALSE((DeviceImage{Ptx, 90, "a"}.runsOn(100)));
  EXPECT_TRUE((DeviceImage{Ptx, 100, "f"}.runsOn(103)));
  EXPECT_FALSE((DeviceImage{Ptx, 100, "f"}.runsOn(120)));
}

TEST(ShellQuoting, LeavesNothingForTheShellToExpand) {
  EXPECT_EQ(shellQuoted("lib/a-1.o"), "lib/a-1.o");
  EXPECT_EQ(shellQuoted("$x #`y`\n"), "'$x #`y`\n'");
  EXPECT_EQ(shellQuoted("it's"), R"('it'\''s')");
  EXPECT_EQ(shellQuoted(""), "''");
  EXPECT_EQ(shellQuotedPath("-rf"), "./-rf");
}

} // namespace
} // namespace culift
