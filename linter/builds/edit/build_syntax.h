#pragma once

#include "builds/edit/build_text.h"
#include "model/version.h"

namespace culift {

struct RemovedLibrary;
struct Step;

using Edits = std::vector<Edit>;

/// Whether a bare comma parts the items, as in `code=[sm_80,sm_90]`. In `$(if a,b,c)` it does not.
enum class Commas { Separate, AreText };

/// How one language is edited around a value. Each reader has its own; the defaults are those of a line of words.
class BuildSyntax {
public:
  struct Lexis {
    std::string_view quotes = "\"'";
    std::string_view stringPrefixes;
    std::string_view wordSeparator;        ///< What may part two words of a list, beside blanks.
    std::string_view itemLetters = "_.+-"; ///< In one architecture of a list, beside letters and digits.
    bool hasEscapes = true;
    bool hasComments = true;
    bool nestsAngles = false;
    bool hasListSyntax = false; ///< Flags are the elements of a bracketed list.
    bool isCommandLine = false; ///< A bare semicolon ends a command.
    std::string_view emptyStatement;
    bool endsBlocksByIndentation = false;
  };

  explicit BuildSyntax(Lexis lexis) : lexis(lexis) {}
  virtual ~BuildSyntax() = default;

  virtual bool startsComment(const BuildText &text, size_t offset) const {
    return lexis.hasComments && text[offset] == '#';
  }
  virtual BuildText::Context contextAt(const BuildText &text, size_t offset) const;
  /// The part of a statement that holds its words.
  virtual Span argumentsOf(const BuildText &, Span statement) const { return statement; }

  /// `item` with its quotes, where the string is one of a list. A string that is a whole value keeps them.
  virtual Span asListElement(const BuildText &, Span item) const { return item; }
  /// See culift::removeItem.
  virtual std::optional<Edits> removeItem(const BuildText &text, Span item, Commas commas) const;
  /// Removes the call of a project's own macro that takes just this item, such as add_architecture(52).
  virtual std::optional<Edits> removeCallWith(const BuildText &, Span) const { return std::nullopt; }
  /// Where a statement takes only one item: another such statement, with `copy`.
  virtual std::optional<Edit> repeatAsStatement(const BuildText &, Span, std::string_view) const {
    return std::nullopt;
  }
  /// Where the language has a name of its own for a library of the toolkit: puts its successors' there.
  virtual std::optional<Fix> replaceLibrary(const BuildText &, Span, const RemovedLibrary &) const {
    return std::nullopt;
  }
  /// Replaces the folder of a toolkit by that of the nvcc on PATH.
  virtual std::optional<Edit> leaveToolkitToPath(const BuildText &text, Span root) const;

  virtual bool keepsRepeatedWords(const BuildText &, Span) const { return true; }
  /// Whether further names at that place would be tried in turn, and not all taken.
  virtual bool takesAlternatives(const BuildText &, Span) const { return false; }
  /// Whether a blank there ends the value of NAME=value.
  virtual bool isInCommand(const BuildText &text, Span place) const;
  /// What tells the toolkit being left from the target.
  struct ToolkitTest {
    const Step &step;
    int architecture = 0; ///< One that only the former builds.
    Version removed;
  };
  /// Puts `older` and `newer` in the place of whole lines, under that test. Nothing where none can be written.
  virtual std::optional<Edits> chooseByToolkit(const BuildText &, Span /*lines*/, const ToolkitTest &,
                                               std::string_view /*older*/, std::string_view /*newer*/) const {
    return std::nullopt;
  }
  /// As in `a.o: SM = 80`, which another target does not see.
  virtual bool isTargetSpecific(const BuildText &, Span) const { return false; }
  /// Whether the command's origin is that command, word for word.
  virtual bool spellsOut(const Command &) const { return false; }

  /// Whether the statement does nothing, like `FLAGS +=`.
  virtual bool isIdle(std::string statement) const;
  /// Of a line in lower case, without its comment: whether it opens a block with a test that has no side effects.
  virtual bool opensCondition(std::string_view) const { return false; }
  virtual bool needsBody(std::string_view) const { return false; }

  const Lexis lexis;

protected:
  static std::string withoutBlanksAndQuotes(std::string statement);
};

const BuildSyntax &jsonSyntax();

} // namespace culift
