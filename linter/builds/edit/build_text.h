#pragma once

#include "model/build_facts.h"
#include "model/files.h"

#include <optional>
#include <string_view>
#include <vector>

namespace culift {

class BuildSyntax;

/// The text of a build file, with the syntax of its language, for editing around a value whose place is known.
class BuildText {
public:
  /// What surrounds a byte.
  struct Context {
    Span statement; ///< With its continuation lines, without indentation or a trailing comment.
    char quote = 0;
    size_t bracket = std::string_view::npos; ///< Where the innermost open bracket stands.
  };

  /// The file that `place` lies in. Nothing if there is none, or if a tool generates it.
  static std::optional<BuildText> at(const Files &files, Span place, const BuildSystem *reader = nullptr);
  static std::optional<BuildText> at(const Files &files, const Step &step, Span place) {
    return at(files, place, step.command.system);
  }

  const Files &files() const { return *files_; }
  const BuildSyntax &syntax() const { return *syntax_; }
  std::string_view all() const { return text_; }
  std::string_view of(Span span) const { return text_.substr(span.offset, span.length); }
  std::string_view before(size_t offset) const { return text_.substr(0, offset); }
  /// Zero outside the text, which includes one step back from its start.
  char operator[](size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  Span between(size_t begin, size_t end) const { return Span::between(file_, begin, end); }
  /// Whether flags are written as the elements of a bracketed list.
  bool hasListSyntax() const;

  Context contextAt(size_t offset) const;
  /// The word that starts at `offset`, with the variable references and quotes inside it.
  Span wordAt(size_t offset) const;
  /// The words of a command in a recipe or a script, unexpanded.
  std::vector<Span> wordsIn(Span command) const;
  /// `span` with the quotes around it, if it fills them.
  Span withQuotes(Span span) const;

  size_t skipBlanks(size_t offset) const;
  size_t skipBlanksBack(size_t offset) const;
  /// Skips blanks, line ends, the backslashes before them, and any of `also`.
  size_t skipSpace(size_t offset, std::string_view also = "") const;
  size_t skipSpaceBack(size_t offset, std::string_view also = "") const;
  bool startsLine(size_t offset) const;
  /// Whether only blanks or a comment follow on the line.
  bool endsLine(size_t offset) const;
  bool isContinuation(size_t offset) const;

private:
  BuildText(const Files &files, Path file, const BuildSyntax &syntax)
      : files_(&files), file_(file), text_(files.text(file)), syntax_(&syntax) {}

  bool isQuote(char letter) const;
  bool isComment(size_t offset) const;

  const Files *files_;
  Path file_;
  std::string_view text_;
  const BuildSyntax *syntax_;
};

inline bool isAnyOf(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

} // namespace culift
