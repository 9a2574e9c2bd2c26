#include "build_test.h"

namespace culift {
namespace {

class Database : public BuildTest {
protected:
  Database() { write("src/a.cu"); }

  Lines stepsOfDatabase(std::string_view text) {
    write("compile_commands.json", text);
    return steps();
  }
};

TEST_F(Database, ReadsBothFormsAndTracesThem) {
  write("src/flags.rsp", "-dc");
  EXPECT_EQ(
      stepsOfDatabase(
          R"([{"directory": "src", "file": "a.cu", "command": "ccache nvcc -DA=\\\"\u00e9\\\" -arch=sm_52 @flags.rsp a.cu"},
 {"directory": ".", "file": "src/a.cu", "output": null, "arguments": ["nvcc", "-c", "src\/a.cu"]}])"),
      (Lines{"ccache nvcc -DA=\"\xc3\xa9\" -arch=sm_52 -dc a.cu", "nvcc -c src/a.cu"}));
  EXPECT_EQ(files.text(facts.steps[0].codeRequests.at(0).arch->text.verbatimOrigin()), "sm_52");
  EXPECT_EQ(facts.steps[0].inputs.at(0).file, settings.root / "src/a.cu");
  EXPECT_TRUE(facts.gaps.empty());
}

TEST_F(Database, FollowsAProjectThatHasMoved) {
  stepsOfDatabase(
      R"([{"directory": "/gone/old/build", "file": "/gone/old/src/a.cu", "command": "nvcc -I/gone/old -c /gone/old/src/a.cu"}])");
  EXPECT_EQ(facts.steps.at(0).inputs.at(0).file, settings.root / "src/a.cu");
  EXPECT_EQ(facts.steps[0].includeFolders.at(0).folder, settings.root);
}

TEST_F(Database, GoesOnPastBadEntries) {
  const std::string good = R"({"file": "src/a.cu", "command": "nvcc -c src/a.cu"})";
  const auto expect = [&](const std::string &text, std::string_view gap) {
    EXPECT_EQ(stepsOfDatabase(text), Lines{"nvcc -c src/a.cu"});
    EXPECT_TRUE(hasOnlyGap(gap));
  };
  expect(R"([{"file": "gone.cu", "command": "nvcc gone.cu"}, )" + good + "]", "missing are not checked (1 of 2)");
  expect("[7, " + good + "]", "without a \"file\"");
  expect("[" + good + R"(, {"file": "src/a)", "not valid JSON");
  EXPECT_TRUE(stepsOfDatabase("{}").empty());
  EXPECT_TRUE(hasOnlyGap("is a JSON array"));
}

TEST_F(Database, YieldsToBuildFilesUnlessItIsAskedFor) {
  write("Makefile", "app:\n\tnvcc -arch=sm_80 src/a.cu\n");
  write("build/compile_commands.json",
        R"([{"directory": "..", "file": "src/a.cu", "command": "nvcc -arch=sm_52 -c src/a.cu"}])");
  EXPECT_EQ(steps().size(), 1U);
  settings.buildDirectory = settings.root / "build";
  EXPECT_EQ(steps().size(), 2U);
}

} // namespace
} // namespace culift
