#include "project/inventory.h"

#include "fix/scratch_project.h"

#include <unistd.h>

#include <gtest/gtest.h>

namespace culift {
namespace {

namespace fs = std::filesystem;

TEST(Inventory, AFolderThatCannotBeListedIsAGapAndHidesNoOther) {
  const ScratchProject project(Tree{{"locked/a.cu", ""}, {"b.cu", ""}});
  fs::permissions(project.root().str(), fs::perms::all);
  fs::permissions((project / "locked").str(), fs::perms::none);
  // Permissions do not hold the superuser back.
  constexpr uid_t kNobody = 65534;
  const uid_t user = geteuid();
  if (user == 0 && seteuid(kNobody) != 0)
    GTEST_SKIP() << "there is no other user here";
  const Survey survey = surveyProject(project.root());
  ASSERT_EQ(seteuid(user), 0);
  fs::permissions((project / "locked").str(), fs::perms::owner_all);

  EXPECT_EQ(survey.inventory.files, std::vector{project / "b.cu"});
  ASSERT_EQ(survey.gaps.size(), 1U);
  EXPECT_EQ(survey.gaps[0].span.file, project / "locked");
}

} // namespace
} // namespace culift
