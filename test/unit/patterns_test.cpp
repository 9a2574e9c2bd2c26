#include "project/patterns.h"

#include <gtest/gtest.h>

namespace culift {
namespace {

bool covers(std::initializer_list<std::string_view> lines, std::string_view file) {
  const Path top("/project");
  Patterns patterns(top);
  for (const std::string_view line : lines)
    patterns.add(line);
  return patterns.covers(top / file);
}

TEST(Patterns, ANameMatchesAtAnyDepth) {
  EXPECT_TRUE(covers({"*.cu"}, "a/b/c.cu"));
  EXPECT_TRUE(covers({"old"}, "a/old/c.cu"));
  EXPECT_FALSE(covers({"old"}, "a/older/c.cu"));
}

TEST(Patterns, ASlashAnchors) {
  EXPECT_TRUE(covers({"/old"}, "old/c.cu"));
  EXPECT_FALSE(covers({"/old"}, "a/old/c.cu"));
  EXPECT_TRUE(covers({"a/*.cu"}, "a/c.cu"));
  EXPECT_FALSE(covers({"a/*.cu"}, "a/b/c.cu"));
}

TEST(Patterns, ATrailingSlashMeansAFolder) {
  EXPECT_TRUE(covers({"build/"}, "a/build/c.cu"));
  EXPECT_FALSE(covers({"build/"}, "a/build"));
}

TEST(Patterns, TwoStarsSpanFolders) {
  EXPECT_TRUE(covers({"a/**/c.cu"}, "a/c.cu"));
  EXPECT_TRUE(covers({"a/**/c.cu"}, "a/x/y/c.cu"));
  EXPECT_TRUE(covers({"a/**"}, "a/x/c.cu"));
  EXPECT_FALSE(covers({"a/**"}, "a"));
}

TEST(Patterns, TheLastMatchDecidesUnlessTheFolderIsOut) {
  EXPECT_FALSE(covers({"a/*", "!a/keep.cu"}, "a/keep.cu"));
  EXPECT_TRUE(covers({"!a/keep.cu", "a/*"}, "a/keep.cu"));
  EXPECT_TRUE(covers({"a/", "!a/keep.cu"}, "a/keep.cu"));
}

TEST(Patterns, CommentsBlanksAndEscapes) {
  EXPECT_FALSE(covers({"#a", "", "/", "!"}, "#a"));
  EXPECT_TRUE(covers({"\\#a"}, "#a"));
  EXPECT_TRUE(covers({"a.cu  \r"}, "a.cu"));
  EXPECT_TRUE(covers({"a\\ "}, "a "));
}

TEST(Patterns, NothingOutsideTheFolderMatches) { EXPECT_FALSE(covers({"*"}, "../other/a.cu")); }

} // namespace
} // namespace culift
