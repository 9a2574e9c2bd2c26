#include "fix/fixer.h"

#include "scratch_project.h"

#include <random>

#include <gtest/gtest.h>

namespace culift {
namespace {

namespace fs = std::filesystem;

Finding fixable(std::vector<Edit> edits, std::string_view assumption = "") {
  Finding finding{.span = edits.front().span, .subject = "subject", .rule = "rule"};
  finding.fix = Fix{"summary", std::move(edits)}.assume(assumption);
  return finding;
}

/// A stand-in for the rules: each `from` in the files is a finding, fixed by `to` and by the edits in `also`.
Analyzer replacing(const std::vector<Path> &paths, const std::string &from, const std::string &to,
                   const std::vector<Edit> &also = {}, std::string_view assumption = "") {
  return [=](const Files &files) {
    std::vector<Finding> findings;
    for (const Path file : paths) {
      const std::string_view text = files.text(file);
      for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from, at + 1)) {
        findings.push_back(fixable({{Span::between(file, at, at + from.size()), to}}, assumption));
        findings.back().subject = from;
        llvm::append_range(findings.back().fix->edits, also);
      }
    }
    return findings;
  };
}

Analyzer both(const Analyzer &first, const Analyzer &second) {
  return [=](const Files &files) {
    std::vector<Finding> findings = first(files);
    llvm::append_range(findings, second(files));
    return findings;
  };
}

void expectRefused(const FixResult &result, std::string_view reason) {
  EXPECT_TRUE(result.changes.empty());
  EXPECT_TRUE(result.fixed.empty());
  ASSERT_EQ(result.left.size(), 1U);
  EXPECT_FALSE(result.left[0].fix);
  EXPECT_NE(result.left[0].manual.find(reason), std::string::npos) << result.left[0].manual;
}

TEST(Fixer, AppliesEqualEditsOnceAndCreatesFiles) {
  const ScratchProject project(Tree{{"a", "old\nold\n"}});
  const FixResult result =
      fixUntilStable({project.root()}, replacing({project / "a"}, "old", "new", {{{project / "sub/b"}, "helper\n"}}));
  const std::vector<FileChange> expected{{project / "a", "old\nold\n", "new\nnew\n"},
                                         {project / "sub/b", std::nullopt, "helper\n"}};
  EXPECT_EQ(result.changes, expected);
  ASSERT_EQ(result.fixed.size(), 2U);
  EXPECT_EQ(result.fixed[1].line, 2U);
  EXPECT_EQ(project.tree(), (Tree{{"a", "old\nold\n"}}));
}

TEST(Fixer, LeavesUnsafeFixesUnlessAsked) {
  const ScratchProject project(Tree{{"a", "old"}});
  const Analyzer rules = replacing({project / "a"}, "old", "new", {}, "it is wanted");
  const FixResult without = fixUntilStable({project.root()}, rules);
  EXPECT_TRUE(without.changes.empty());
  EXPECT_TRUE(without.left.at(0).fix);
  EXPECT_EQ(fixUntilStable({project.root(), true}, rules).files.text(project / "a"), "new");
}

TEST(Fixer, PutsOffAnOverlappingFixAsAWhole) {
  const ScratchProject project(Tree{{"a", "abc"}, {"b", ""}});
  const FixResult result =
      fixUntilStable({project.root()}, both(replacing({project / "a"}, "ab", "X"),
                                            replacing({project / "a"}, "bc", "Y", {{{project / "b"}, "half"}})));
  EXPECT_EQ(result.changes, (std::vector<FileChange>{{project / "a", "abc", "Xc"}}));
}

TEST(Fixer, WithdrawsAFixThatNeverEndsAndKeepsTheRest) {
  const ScratchProject project(Tree{{"a", "grow, old"}});
  const FixResult result = fixUntilStable(
      {project.root()}, both(replacing({project / "a"}, "grow", "grow!"), replacing({project / "a"}, "old", "new")));
  EXPECT_EQ(result.files.text(project / "a"), "grow, new");
  EXPECT_EQ(result.fixed.size(), 1U);
  EXPECT_NE(result.left.at(0).manual.find("withdrawn"), std::string::npos);
}

TEST(Fixer, WithdrawsFixesThatUndoEachOther) {
  const ScratchProject project(Tree{{"a", "ping"}});
  expectRefused(fixUntilStable({project.root()}, both(replacing({project / "a"}, "ping", "pong"),
                                                      replacing({project / "a"}, "pong", "ping"))),
                "withdrawn");
}

TEST(Fixer, RefusesAllOfAFixThatReachesWhereItMustNot) {
  const ScratchProject outside(Tree{{"c", "text"}});
  const ScratchProject project(
      Tree{{"a", "old"}, {"b.o", std::string("\177ELF\0", 5)}, {"thin.a", "!<thin>\n"}, {".git/config", ""}});
  fs::create_symlink((outside / "c").str(), (project / "link").str());
  fs::create_symlink((outside / "gone").str(), (project / "dangling").str());
  fs::create_directory_symlink(outside.root().str(), (project / "folder").str());
  const std::vector<std::pair<Span, std::string>> cases{
      {{outside / "c"}, "outside"},          {{project / "link"}, "outside"},
      {{project / "folder/new"}, "outside"}, {{project / "dangling"}, "not a regular file"},
      {{project / "b.o"}, "binary"},         {{project / "thin.a"}, "binary"},
      {{project / ".git/config"}, "git"},    {{project / "a", 2, 9}, "past the end"},
      {{project / "a", 1, 1}, "overlap"}};
  for (const auto &[span, reason] : cases)
    expectRefused(fixUntilStable({project.root()}, replacing({project / "a"}, "old", "new", {{span, "x"}})), reason);
}

TEST(Fixer, RefusesAReadOnlyFileOrFolderOnlyWhenWriting) {
  for (const std::string_view name : {"sub/a", "sub"}) {
    const ScratchProject project(Tree{{"sub/a", "old"}});
    const Analyzer rules = replacing({project / "sub/a"}, "old", "new");
    fs::permissions((project / name).str(), fs::perms::owner_read | fs::perms::owner_exec);
    EXPECT_EQ(fixUntilStable({project.root()}, rules).changes.size(), 1U);
    const FixResult result = fixUntilStable({.root = project.root(), .forWriting = true}, rules);
    expectRefused(result, "read-only");
    EXPECT_EQ(result.unwritable.size(), 1U);
    fs::permissions((project / name).str(), fs::perms::owner_all);
  }
}

TEST(Fixer, EditsAFileOnceWhateverLinksLeadToIt) {
  const ScratchProject project(Tree{{"a", "one, two"}});
  fs::create_symlink("a", (project / "link").str());
  // The link is first named once "one" is fixed, when it still shows the old text.
  const Analyzer late = [&](const Files &files) {
    return files.text(project / "a").starts_with("1") ? replacing({project / "link", project / "a"}, "two", "2")(files)
                                                      : std::vector<Finding>();
  };
  const FixResult result = fixUntilStable({project.root()}, both(replacing({project / "a"}, "one", "1"), late));
  EXPECT_EQ(result.changes, (std::vector<FileChange>{{project / "a", "one, two", "1, 2"}}));
  EXPECT_TRUE(result.left.empty());
}

// "aa" -> "a" overlaps itself and "b" -> "aa" feeds it, so each run of those letters must end as one "a".
TEST(Fixer, ConvergesAndTouchesOnlyItsSpans) {
  const std::vector<std::string> pieces{"a", "a", "b", "\r\n", "\n", "\t", "\xE9", "\xEF\xBB\xBF", "z"};
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    std::string text;
    std::string expected;
    for (unsigned count = random() % 80; count > 0; --count) {
      const std::string &piece = pieces[random() % pieces.size()];
      text += piece;
      expected += piece != "a" && piece != "b" ? piece : expected.ends_with('a') ? "" : "a";
    }
    const ScratchProject project(Tree{{"f", text}});
    const Analyzer rules = both(replacing({project / "f"}, "aa", "a"), replacing({project / "f"}, "b", "aa"));
    const FixResult result = fixUntilStable({project.root()}, rules);
    ASSERT_EQ(result.files.saved(project / "f", result.files.text(project / "f")), expected) << "seed " << seed;
    ASSERT_TRUE(result.left.empty()) << "seed " << seed;
    project.write("f", expected);
    ASSERT_TRUE(fixUntilStable({project.root()}, rules).changes.empty()) << "seed " << seed;
  }
}

} // namespace
} // namespace culift
