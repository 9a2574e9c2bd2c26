#include "fix/diff.h"

#include "scratch_project.h"

#include <random>

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace culift {
namespace {

std::string randomText(std::mt19937 &random, unsigned mostPieces) {
  static const std::vector<std::string> pieces{"a\n", "b\n", "c\n", "\n", "d\r\n", "\t", "\xE9", "--- x\n", "\\", "\r"};
  std::string text;
  for (unsigned count = random() % mostPieces; count > 0; --count)
    text += pieces[random() % pieces.size()];
  return text;
}

/// In a folder below the top of a repository, which is where git is strictest about names.
void expectGitApplies(const Tree &before, const Tree &after) {
  const ScratchProject repository;
  std::vector<FileChange> changes;
  for (const auto &[name, text] : after) {
    changes.push_back({repository / ("sub/" + name), std::nullopt, text});
    if (before.contains(name)) {
      changes.back().before = before.at(name);
      repository.write("sub/" + name, before.at(name));
    }
  }
  repository.write("patch", patchOf(changes, repository / "sub"));
  const std::string command = fmt::format("cd '{}' && git init -q && cd sub && git apply --whitespace=nowarn ../patch",
                                          repository.root().str());
  ASSERT_EQ(std::system(command.c_str()), 0); // NOLINT(bugprone-command-processor): the command is our own
  const Tree patched = repository.tree();
  for (const auto &[name, text] : after)
    EXPECT_EQ(patched.at("sub/" + name), text) << name;
}

TEST(Diff, ShowsOnlyTheChangedLinesAndThreeAround) {
  const std::vector<FileChange> changes{{Path("/p/f"), "1\n2\n3\n4\n5\n6", "1\n2\n3\n4\nfive\n6"}};
  EXPECT_EQ(patchOf(changes, Path("/p")),
            "--- a/f\n+++ b/f\n@@ -2,5 +2,5 @@\n 2\n 3\n 4\n-5\n+five\n 6\n\\ No newline at end of file\n");
}

TEST(Diff, GitAppliesThePatchOfRandomEdits) {
  const std::vector<std::string> names{"plain", "with space", "q\"uote", "new\nline", "-dash", "\xE9t\xE9", "$#\\"};
  Tree before;
  Tree after;
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const std::string name = names[seed % names.size()] + std::to_string(seed);
    if (seed % 20 == 0) {
      after["new/" + name] = randomText(random, 9) + "x";
      continue;
    }
    std::string text = before[name] = randomText(random, 90);
    for (unsigned edits = random() % 6; edits > 0; --edits) {
      const size_t at = random() % (text.size() + 1);
      const size_t length = random() % 8;
      text.replace(at, length, randomText(random, 4));
    }
    after[name] = text;
  }
  expectGitApplies(before, after);
}

TEST(Diff, GitAppliesThePatchOfAFileWithTooManyChangesToSearch) {
  std::string before;
  std::string after;
  for (int line = 0; line < 2500; ++line) {
    before += fmt::format("old {}\n", line);
    after += fmt::format("new {}\n", line);
  }
  expectGitApplies({{"f", before}}, {{"f", after}});
}

} // namespace
} // namespace culift
