// A build that runs beside a check deletes and rewrites files between the steps of the check.

#include "builds/build_test.h"
#include "source/read_sources.h"

#include <filesystem>

namespace culift {
namespace {

class ChangingFiles : public BuildTest {
protected:
  SourceFacts sources() {
    return readSources(settings, files, inventory, facts, [](size_t, size_t) {});
  }

  static constexpr std::string_view kOldCall = "void stop() { cudaThreadExit(); }\n";
};

TEST_F(ChangingFiles, ASourceThatVanishesAfterTheListingIsNoted) {
  write("gone.cu", kOldCall);
  write("stays.cu", kOldCall);
  std::filesystem::remove((settings.root / "gone.cu").str());

  const SourceFacts read = sources();
  ASSERT_EQ(read.gaps.size(), 1U);
  EXPECT_EQ(read.gaps[0].span.file.name(), "gone.cu");
  ASSERT_EQ(read.units.size(), 1U);
  EXPECT_EQ(read.units[0].references.size(), 1U);
}

TEST_F(ChangingFiles, ASourceThatShrinksOnceReadKeepsItsText) {
  write("main.cu", std::string(1 << 16, '\n') + std::string(kOldCall));
  ASSERT_FALSE(files.text(settings.root / "main.cu").empty());
  std::filesystem::resize_file((settings.root / "main.cu").str(), 0);

  const SourceFacts read = sources();
  ASSERT_EQ(read.units.size(), 1U);
  ASSERT_EQ(read.units[0].references.size(), 1U);
  EXPECT_EQ(files.text(read.units[0].references[0].span), "cudaThreadExit");
}

TEST_F(ChangingFiles, AScriptThatVanishesAfterTheListingIsNoted) {
  write("build.sh", "nvcc main.cu\n");
  std::filesystem::remove((settings.root / "build.sh").str());

  EXPECT_TRUE(steps().empty());
  EXPECT_TRUE(hasOnlyGap("No such file"));
}

} // namespace
} // namespace culift
