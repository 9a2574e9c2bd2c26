#include "report/excerpts.h"
#include "text/characters.h"

#include <gtest/gtest.h>

namespace culift {
namespace {

class Excerpts : public testing::Test {
protected:
  Span write(const std::string &text, std::string_view marked) {
    files_.overlay(file_, text);
    return Span::between(file_, text.find(marked), text.find(marked) + marked.size());
  }

  const Path file_{"/project/a.cu"};
  Files files_;
  Positions positions_{files_};
};

using Lines = std::vector<std::string>;

TEST(Characters, WhatCouldDriveATerminalIsSpelledOut) {
  EXPECT_EQ(printable("a\033[2J\r\n"), "a<U+001B>[2J<U+000D><U+000A>");
  EXPECT_EQ(printable("caf\xC3\xA9 caf\xE9"), "caf\xC3\xA9 caf<E9>");
  EXPECT_EQ(printable("\xC2\x9B"), "<U+009B>");
  EXPECT_EQ(printedWidth("\xE4\xB8\xAD\t"), 6U);
}

TEST_F(Excerpts, ColumnsCountCharacters) {
  const Position position = positions_.start(write("\xC3\xA9\xE9\tname", "name"));
  EXPECT_EQ(position.line, 1U);
  EXPECT_EQ(position.column, 4U);
}

TEST_F(Excerpts, ASnippetLeavesOutTheLineEnding) {
  const std::optional<Snippet> snippet = snippetOf(positions_, write("a\r\nb name c\r\nd", "name c\r\nd"));
  ASSERT_TRUE(snippet);
  EXPECT_EQ(snippet->line, 2U);
  EXPECT_EQ((Lines{snippet->before, snippet->marked, snippet->after}), (Lines{"b ", "name c", ""}));
}

TEST_F(Excerpts, ALongLineIsCutAroundThePlace) {
  const std::string filler(1000000, 'x');
  const Span name = write(filler + " name " + filler, "name");
  const std::optional<Snippet> snippet = snippetOf(positions_, name);
  ASSERT_TRUE(snippet);
  EXPECT_EQ(snippet->marked, "name");
  EXPECT_LT(snippet->before.size() + snippet->after.size(), 200U);

  const std::vector<Change> changes = changesOf(positions_, {.edits = {{name, "other"}}});
  ASSERT_EQ(changes.size(), 1U);
  EXPECT_LT(changes[0].added.at(0).size(), 300U);
  EXPECT_NE(changes[0].added.at(0).find("other"), std::string::npos);
}

TEST_F(Excerpts, EditsOfOneLineMakeOneChange) {
  const Span first = write("top\nf(a, b);\nend\n", "a");
  const std::vector<Change> changes =
      changesOf(positions_, {.edits = {{{file_, first.offset + 3, 1}, "y"}, {first, "x"}}});
  ASSERT_EQ(changes.size(), 1U);
  EXPECT_EQ(changes[0].line, 2U);
  EXPECT_EQ(changes[0].removed, Lines{"f(a, b);"});
  EXPECT_EQ(changes[0].added, Lines{"f(x, y);"});
}

TEST_F(Excerpts, AnInsertedLineRemovesNothing) {
  const std::vector<Change> changes = changesOf(positions_, {.edits = {{write("a\nb\n", "b").atStart(), "new\n"}}});
  ASSERT_EQ(changes.size(), 1U);
  EXPECT_EQ(changes[0].line, 2U);
  EXPECT_TRUE(changes[0].removed.empty());
  EXPECT_EQ(changes[0].added, Lines{"new"});
}

} // namespace
} // namespace culift
