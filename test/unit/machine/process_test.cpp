#include "machine/process.h"

#include "machine/gpus.h"

#include <gtest/gtest.h>

namespace culift {
namespace {

ProcessResult runScript(const std::string &script, Invocation invocation = {}) {
  invocation.words = {"sh", "-c", script};
  return llvm::cantFail(runProcess(invocation));
}

TEST(Process, GivesStatusAndBothStreams) {
  const ProcessResult result = runScript("echo out; echo err >&2; exit 3");
  EXPECT_EQ(result.status, 3);
  EXPECT_EQ(result.standardOutput, "out\n");
  EXPECT_EQ(result.output, "out\nerr\n");
  EXPECT_EQ(runScript("kill -TERM $$").status, 143);
}

TEST(Process, RunsInTheFolderWithTheEnvironmentAndNoInput) {
  EXPECT_EQ(runScript("cat; pwd; echo $HOME", {.directory = Path("/"), .environment = {{"HOME", "a b"}}}).output,
            "/\na b\n");
}

TEST(Process, EndsAProgramAtTheTimeLimit) {
  const ProcessResult result = runScript("sleep 600; echo late", {.timeLimit = std::chrono::milliseconds(50)});
  EXPECT_TRUE(result.timedOut);
  EXPECT_FALSE(result.succeeded());
  EXPECT_EQ(result.output, "");
}

TEST(Process, KeepsBothEndsOfAFloodOfOutput) {
  const ProcessResult result = runScript("echo first; head -c 20000000 /dev/zero; echo last");
  EXPECT_LE(result.output.size(), size_t{16} << 20);
  EXPECT_TRUE(result.output.starts_with("first\n"));
  EXPECT_TRUE(result.output.ends_with("last\n"));
}

TEST(Process, SaysThatAProgramIsMissing) {
  EXPECT_EQ(llvm::toString(runProcess({{"no-such-program"}}).takeError()),
            "cannot run 'no-such-program': no such program");
}

TEST(DottedVersions, AreComparedAsFarAsTheLimitGoes) {
  EXPECT_EQ(compareDotted("12.2.0", "12"), 0);
  EXPECT_LT(compareDotted("580.9", "580.65.06"), 0);
  EXPECT_GT(compareDotted("580.105.08", "580.65.06"), 0);
  EXPECT_EQ(compareDotted("4.8", ""), 0);
}

} // namespace
} // namespace culift
