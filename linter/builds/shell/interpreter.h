#pragma once

#include "builds/shell/query.h"
#include "builds/shell/syntax.h"
#include "builds/switches.h"
#include "builds/target_machine.h"

#include <deque>

#include <functional>
#include <llvm/ADT/STLFunctionalExtras.h>

// A shell that runs no program. It answers the questions that build files usually ask, and notes the compilers and
// makes that a script would start. Where a test cannot be decided it follows both branches, and keeps of each variable
// only what they agree on.

namespace culift::shell {

/// A compiler, linker, archiver or make that would be started.
struct Call {
  Words words;
  Path directory;
  Span origin;
  bool isSpeculative = false;
  bool isMake = false;
  Environment environment; ///< For a make.
};

struct Record {
  std::vector<Call> calls;
  std::vector<Gap> gaps;
  std::set<Path> scripts;
  std::vector<Switch> switches;
};

/// By its extension, or by its first line if it has none.
bool isShellScript(const Files &files, Path file);

class Interpreter {
public:
  static constexpr size_t kMostCommands = 100'000;
  static constexpr int kDeepestCall = 100;

  /// `cause` is blamed for unknown values where the script itself was written nowhere.
  Interpreter(const BuildContext &context, Path directory, const Environment &inherited, Span cause = {});

  /// The variable keeps this value whatever the script assigns. "$1" is its first argument.
  void pin(const Switch &setting);
  /// Shows each command to `observer`, with whether it lies in a branch that may not be taken.
  void observe(std::function<void(const Words &, bool isInDoubt)> observer) { observer_ = std::move(observer); }
  void run(const TracedText &script);
  void runFile(Path script);
  /// As a command substitution: compilers that it starts are only probes, and are not noted.
  ShellAnswer answer(const TracedText &script);
  std::optional<TracedText> variable(const std::string &name) const;
  Record &record() { return record_; }
  size_t commandCount() const { return commands_; }

private:
  struct Variable {
    Words elements;
    bool isExported = false;
  };
  struct State {
    Path directory;
    Path file;
    std::map<std::string, Variable> variables;
    std::map<std::string, const Node *> functions;
    Words arguments; ///< From $0.
    std::vector<Path> pushedFolders;
  };
  struct Status {
    std::optional<int> code = 0;
    bool isPresumed = false; ///< A step of the build is taken to succeed, though as a test it would be unknown.
  };
  enum class Flow { Normal, Break, Continue, Return, Exit };
  using Branch = llvm::function_ref<Status()>;
  /// What variables were before a call gave them values of its own.
  using Hidden = std::map<std::string, std::optional<Variable>>;
  class Fields;

  // interpreter.cpp
  Status runText(const TracedText &text);
  Status execute(const Node &node);
  Status executeBare(const Node &node);
  Status sequence(std::span<const Node> nodes);
  Status chain(const Node &node);
  Status pipeline(const Node &node);
  Status conditional(const Node &node);
  Status whileLoop(const Node &node);
  Status forLoop(const Node &node);
  Status caseChoice(const TracedText &subject, std::span<const Node> items);
  Status subshell(Branch body);
  Status eitherBranch(Span cause, Branch first, Branch second);
  void merge(const State &other, Span cause);
  std::optional<bool> holds(const Node &test);
  bool loopGoesOn();
  TracedText captured(Branch body);
  bool spend(Span where);
  TracedText unknown(Span cause) const { return TracedText::unknown(cause ? cause : cause_); }

  // commands.cpp
  Status simple(const Node &node);
  Status dispatch(const Words &words, Span origin);
  std::optional<Status> builtin(const Words &words, Span origin);
  void loadModules(std::span<const TracedText> words);
  Status declare(const Node &node);
  Status leave(const Words &words);
  Status changeFolder(const Words &words);
  Status read(const Words &words, Span origin);
  Status callFunction(const Node &body, const Words &words);
  Status script(Path file, std::span<const TracedText> words, bool isSourced);
  std::optional<Status> nestedShell(std::span<const TracedText> words);
  Status program(std::span<const TracedText> words, Span origin);
  void noteCall(std::span<const TracedText> words, Span origin, bool isMake);
  bool isExported(const std::string &name) const;
  void hide(const std::string &name, Hidden &hidden) const;
  void restore(Hidden hidden);
  void assign(const TracedText &word);
  void set(const std::string &name, Words elements);

  // expansion.cpp
  Words expandWords(std::span<const TracedText> words, bool keepsObjectPatterns = false);
  /// Without splitting or matching file names.
  TracedText expandText(const TracedText &word);
  void expandInto(const TracedText &word, bool isQuoted, Fields &fields);
  size_t expandDollar(const TracedText &word, size_t at, bool isQuoted, Fields &fields);
  void expandParameter(const TracedText &expression, bool isQuoted, Fields &fields);
  TracedText edited(const TracedText &value, const TracedText &edit);
  std::optional<Words> elementsOf(const std::string &name) const;
  TracedText substitute(const TracedText &script);
  TracedText calculate(const TracedText &expression);

  // script_switches.cpp
  void noteComputedVariables(const Node &node, bool isConditional);
  void findSwitches(const Node &node);

  const BuildContext &context_;
  const Environment &inherited_;
  Span cause_;
  State state_;
  Record record_;
  std::deque<Script> scripts_; ///< Functions point into them.
  std::map<std::string, TracedText> pinned_;
  std::set<std::string> computed_;
  std::vector<Hidden> hiddenByLocals_;
  TracedText input_, output_;
  Status status_;
  Flow flow_ = Flow::Normal;
  bool mayHaveLeft_ = false; ///< An undecided branch breaks, continues or returns.
  bool isSpeculative_ = false, isAsking_ = false, isTesting_ = false, isSilenced_ = false;
  bool mayFail_ = false; ///< The script has another way if the target refuses this command.
  std::function<void(const Words &, bool)> observer_;
  bool isInDoubt_ = false;
  size_t commands_ = 0;
  int depth_ = 0;
};

} // namespace culift::shell
