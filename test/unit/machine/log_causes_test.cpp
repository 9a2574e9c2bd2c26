#include "machine/log_causes.h"

#include "knowledge/table.h"
#include "rules/rule.h"

#include <set>

#include <gtest/gtest.h>

namespace culift {
namespace {

std::string causesOf(std::string_view log) {
  std::string ids;
  for (const LogCause &cause : causesIn(log, {13, 0}))
    ids += (ids.empty() ? "" : ",") + std::string(cause.id);
  return ids;
}

TEST(LogCauses, DemanglesNamesAndJoinsTheirLines) {
  const std::vector<LogCause> causes = causesIn("make: Entering directory\n"
                                                "ptxas fatal   : Unresolved extern function '_Z5taperi'\r\n"
                                                "ptxas fatal   : Unresolved extern function '_ZN2io4loadEv'",
                                                {13, 0});
  ASSERT_EQ(causes.size(), 1U);
  EXPECT_EQ(causes[0].title,
            "Device code calls 'taper(int)' and 'io::load()' from another file, without separate compilation");
  EXPECT_EQ(causes[0].firstLineNumber, 2U);
  EXPECT_EQ(causes[0].lineCount, 2U);
}

TEST(LogCauses, KnowsObjectsOfToolkitsTooOldToInstall) {
  EXPECT_EQ(causesOf("k.o:(.text+0x9): undefined reference to `threadIdx'"), "ancient-object");
  EXPECT_EQ(causesOf("k.o:(.text+0x9): undefined reference to `cudaSetupArgument'"), "gone-symbol");
}

TEST(LogCauses, KnowsRunTimeErrorsByNameAndByText) {
  EXPECT_EQ(causesOf("CUDA error: no kernel image is available for execution on the device"), "no-kernel-image");
  EXPECT_EQ(causesOf("code=225(cudaErrorUnsupportedDevSideSync)"), "wait-at-run-time");
  EXPECT_EQ(causesOf("the provided PTX was compiled with an unsupported toolchain."), "ptx-newer-than-driver");
  EXPECT_EQ(causesOf("CUDA driver version is insufficient for CUDA runtime version"), "old-driver");
  EXPECT_EQ(causesOf("ImportError: ext.so: undefined symbol: cudaThreadSynchronize"), "gone-symbol");
  EXPECT_EQ(causesOf("ImportError: libcublas.so.11: cannot open shared object file"), "other-soname");
}

TEST(LogCauses, SeesThroughColours) {
  EXPECT_EQ(causesOf("a.cu(2): \x1b[01;31merror\x1b[0m: identifier \"\x1b[01mcudaThreadExit\x1b[0m\" is undefined"),
            "removed-name");
}

TEST(LogCauses, SeesThroughProgressDisplaysAndPastedSpaces) {
  EXPECT_EQ(causesOf("Unresolved extern function 'f'\rundefined\u00a0reference to 'cudaLaunch'"),
            "unresolved-extern,gone-symbol");
}

TEST(LogCauses, LeavesOtherErrorsAlone) {
  EXPECT_EQ(causesOf("a.o: undefined reference to `parseOptions(int)'\n"
                     "a.cu(2): error: identifier \"total\" is undefined\n"
                     "/usr/bin/ld: cannot find -lpng: No such file or directory\n"
                     "a.c:1:10: fatal error: zlib.h: No such file or directory\n"
                     "./app: error while loading shared libraries: libz.so.1: cannot open shared object file"),
            "");
  EXPECT_EQ(causesOf(std::string(1 << 20, '\'') + std::string("\x1b[\0\xff", 4)), "");
}

TEST(LogCauses, TablesNameOnlyWhatExists) {
  std::set<std::string_view> causes;
  for (const Row &row : readTable("log-causes")) {
    causes.insert(row["cause"]);
    for (const std::string_view rule : row.list("rules"))
      EXPECT_NE(findRule(rule), nullptr) << rule;
  }
  std::set<std::string_view> signalled;
  for (const Row &row : readTable("log-signs"))
    signalled.insert(row["cause"]);
  EXPECT_EQ(causes, signalled);
}

} // namespace
} // namespace culift
