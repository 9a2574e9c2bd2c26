#include "code/version_guard.h"
#include "knowledge/api.h"
#include "knowledge/declaring_headers.h"
#include "knowledge/signatures.h"
#include "knowledge/table.h"
#include "knowledge/watched_names.h"
#include "rules/api/fixes/sketches.h"
#include "rules/rule.h"
#include "text/placeholders.h"

#include <algorithm>

#include <gtest/gtest.h>
#include <llvm/Support/GlobPattern.h>

namespace culift {
namespace {

TEST(ApiTables, ThoseThatAreBisectedAreSorted) {
  for (const std::string_view table : {"api", "signatures", "watched", "wrappers"})
    EXPECT_TRUE(std::ranges::is_sorted(readTable(table), {}, [](const Row &row) { return row["name"]; })) << table;
  EXPECT_TRUE(std::ranges::is_sorted(readTable("api-libraries"), {}, [](const Row &row) { return row["library"]; }));
}

TEST(ApiTables, EveryNameHasAnOrderedHistory) {
  for (const Api &api : allApis()) {
    EXPECT_TRUE(api.deprecated || api.removed) << api.name;
    EXPECT_FALSE(api.lastSeen && api.isRemovedIn(*api.lastSeen)) << api.name;
    EXPECT_FALSE(api.deprecated && api.isRemovedIn(*api.deprecated)) << api.name;
    EXPECT_EQ(findRows("api-libraries", api.library).size(), 1U) << api.name;
  }
}

TEST(ApiTables, EverySuccessorRowFitsANameAndLeadsSomewhere) {
  const std::vector<Api> apis = allApis();
  for (const Row &row : readTable("successors")) {
    const llvm::GlobPattern pattern = llvm::cantFail(llvm::GlobPattern::create(row["names"], 64));
    EXPECT_TRUE(std::ranges::any_of(apis, [&](const Api &api) { return pattern.match(api.name); })) << row["names"];
    EXPECT_TRUE(row["rule"].empty() || findRule(row["rule"])) << row["names"];
    EXPECT_TRUE(row["fix"] != "sketch" || !sketchFor(row["replacement"], "", {}).empty()) << row["names"];
  }
}

TEST(ApiTables, EveryWrapperCanBeGuarded) {
  for (const Row &row : readTable("wrappers")) {
    const std::vector<OldSignature> signatures = oldSignatures(row["name"]);
    const std::optional<Api> api = findApi(row["name"]);
    ASSERT_TRUE(api || !signatures.empty()) << row["name"];
    EXPECT_TRUE(versionTest(signatures.empty() ? api->library : signatures.front().library, *row.version("since")));
  }
}

TEST(ApiTables, FunctionsThatMayClashAreWatched) {
  for (const Row &row : readTable("provided"))
    for (const std::string_view name : row.list("names"))
      EXPECT_TRUE(isWatchedName(name)) << name;
}

TEST(WatchedNames, CoverWholeNamespacesAndTheLastPartOfOthers) {
  EXPECT_TRUE(isWatchedName("thrust::sort"));
  EXPECT_TRUE(isWatchedWord("thrust"));
  EXPECT_TRUE(isWatchedWord("clockRate"));
  EXPECT_FALSE(isWatchedName("clockRate"));
  EXPECT_FALSE(isWatchedWord("cudaMalloc"));
}

TEST(DeclaringHeaders, JudgeOnlyWhatWasMeasured) {
  EXPECT_EQ(declaringHeader("thrust::max_element", {13, 0}), "thrust/extrema.h");
  EXPECT_TRUE(isSurelyUndeclared("thrust::sort", {"thrust/device_vector.h"}, {13, 1}));
  EXPECT_FALSE(isSurelyUndeclared("thrust::fill", {"thrust/device_vector.h"}, {13, 0}));
  EXPECT_FALSE(isSurelyUndeclared("thrust::sort", {"thrust/device_vector.h"}, {10, 2}));
  EXPECT_FALSE(isSurelyUndeclared("thrust::sort", {"thrust/detail/config.h"}, {13, 0}));
}

TEST(Placeholders, TakeTheLongestKeyAndLeaveOthers) {
  EXPECT_EQ(fillPlaceholders("$n $nnz $name_x $1", {{"n", "a"}, {"nnz", "$n"}, {"name", "c"}}), "a $n c_x $1");
}

} // namespace
} // namespace culift
