#pragma once

#include "builds/cmake/language/variables.h"
#include "builds/cmake/language/workspace.h"
#include "builds/cmake/project.h"
#include "builds/switches.h"

#include <memory>

#include <llvm/ADT/STLFunctionalExtras.h>

namespace culift::cmake {

constexpr size_t kLargestValue = size_t{1} << 20;
constexpr unsigned kDeepestNesting = 200;
constexpr unsigned kMostIterations = 10'000;
/// In one configuration. A command counts as one step, and as more if it handles much text.
constexpr size_t kMostSteps = 1'000'000;

inline const std::string kForeignCode =
    "CMake code from outside the project was not read, so what it does to the build is unknown";

struct Policies {
  struct Setting {
    bool isNew = false;
    Span origin;
  };

  Version level{3, 10};
  Span levelOrigin;
  std::map<std::string, Setting> chosen;

  Setting operator[](std::string_view policy) const;
};

/// A value of a variable with which the command at `site` would act otherwise.
struct Offer {
  bool isPlaceholder = false;
  std::string name;
  std::string value;
  Span site;
  auto operator<=>(const Offer &) const = default;
};

/// What an evaluation has learnt besides the project itself.
struct Observations {
  std::set<Offer> offers;
  /// The unknown conditions of which each outcome is worth following by itself.
  std::set<Span> undecided;
  std::set<Gap> gaps;
  std::set<Path> filesRead;
  /// Each message(FATAL_ERROR) that is sure to be reached.
  std::set<Span> refusals;
  size_t steps = 0;
};

/// Configures a project once, running nothing. Where a condition is unknown it follows both sides, and what they
/// disagree on becomes unknown.
class Interpreter {
public:
  Interpreter(Workspace &workspace, const Configuration &configuration);

  /// Evaluates a top CMakeLists.txt, or a script. A fragment starts with the languages enabled and the toolkit found.
  void configure(Path topFile, bool isFragment = false);
  void runFile(Path file);
  void runCode(const TracedText &code);
  void runDirectory(Path source, Path binary);
  void call(const std::string &name, Values arguments);
  bool hasCommand(std::string_view name) const;

  /// Null if not defined. Valid until the next look-up or assignment.
  const TracedText *find(std::string_view name);
  TracedText get(std::string_view name);
  void set(std::string_view name, TracedText value);
  void set(std::string_view name, std::string_view value) { set(name, TracedText(value)); }
  void setUnknown(std::string_view name) { set(name, unknown()); }
  void unset(std::string_view name) { variables.assign(variables.current(), name, std::nullopt); }
  void setInParent(std::string_view name, Variables::Value value);
  /// Adds text to a variable, after `separator` unless it was empty.
  void append(std::string_view name, std::string_view separator, const TracedText &more);
  const TracedText *cached(std::string_view name) const { return variables.valueIn(Variables::kCache, name); }
  void cache(std::string_view name, TracedText value) { variables.assign(Variables::kCache, name, std::move(value)); }
  std::optional<TracedText> environment(const std::string &name) const;
  /// Sets CMAKE_MATCH_0 and the rest. With no groups, it clears them.
  void setMatches(Values groups);
  /// Replaces `${NAME}`, and backslash escapes if asked to.
  TracedText expand(const TracedText &text, bool withEscapes);

  /// The command being run.
  const Invocation &invocation() const { return *invocation_; }
  /// The built-in command that it has led to.
  llvm::StringRef builtinName() const { return builtinName_; }
  Span here() const { return invocation_->span; }
  /// Unknown text, blamed on the command being run or on `cause`.
  TracedText unknown(Span cause = {}) const;
  /// Text worked out by the command being run.
  TracedText computed(std::string_view text) const { return TracedText(text, here()); }
  void addGap(std::string reason, std::string cause = {}) {
    observations.gaps.insert({here(), std::move(reason), false, std::move(cause)});
  }
  /// Counts work towards the limit, and says whether there is room for more.
  bool spend(size_t steps);

  /// Notes that the command being run would act otherwise with the variable set to `value`.
  void offerSwitch(std::string_view name, std::string_view value, bool isPlaceholder = false);
  /// Notes that each outcome of the innermost unknown condition is worth following by itself.
  void offerAssumptions() { observations.undecided.insert(branchSite_); }
  /// Whether -DNAME=... would decide the variable, or the environment one spelled ENV{NAME}.
  bool isSettable(std::string_view name) const;
  Branch branch() const { return branch_; }
  /// Ends the configuration as message(FATAL_ERROR) would.
  void refuse();
  /// Leaves the file or function being run.
  void leave() { flow_ = Flow::Return; }

  const BuildContext &context() const { return workspace.context(); }
  Directory &directory() const { return *directory_; }
  /// Taken from the current source folder. Empty if unknown.
  Path sourcePath(const TracedText &text) const;
  /// Whether the path lies in the project and outside its build folder, so that the disk tells the truth about it.
  bool isInSourceTree(Path path) const;

  Workspace &workspace;
  Project project;
  Observations observations;
  Variables variables;
  Policies policies;
  /// Cache variables that the project offers, and whether each is a truth value.
  llvm::StringMap<bool> offered;
  /// Variables that the project tested while they were not defined, to give them a default.
  llvm::StringSet<> defaulted;
  /// The packages taken to be installed, in lower case. Variables named after them are unknown.
  llvm::StringSet<> packages;
  /// For each package that need not be there, NAME_FOUND in upper case and the variable that hides it.
  llvm::StringMap<std::string> optionalPackages;
  /// Variables that a command from outside the project may have set.
  llvm::StringSet<> possiblySet;
  /// Files that the project writes while configuring, with their text.
  std::map<Path, TracedText> written;
  /// The templates of those that are sources or headers.
  std::map<Path, Path> templates;
  std::vector<Policies> pushedPolicies;
  /// Set when a condition finds a file missing from the tree, as in a submodule that was never fetched.
  bool missedFile = false;
  /// Set when a condition finds a switch equal to a value, so that the branches after it may test for others.
  bool matchedSwitch = false;
  bool hasFindCuda = false;
  /// Set once the project requires the toolkit of another GPU vendor.
  bool isForOtherPlatform = false;

private:
  enum class Flow { Next, Break, Continue, Return, Refused, Exhausted };
  /// A macro's parameters, which are replaced as text before each argument is expanded.
  using Substitutions = std::vector<std::shared_ptr<const llvm::StringMap<TracedText>>>;

  /// The commands from `begin` up to `end`.
  struct Block {
    const ListFile *file = nullptr;
    size_t begin = 0;
    size_t end = 0;
  };
  struct Callable {
    Block body;
    Words parameters;
    bool isMacro = false;
    Substitutions substitutions;
    Policies policies;
  };

  void run(Block block);
  void runListFile(const ListFile &file);
  size_t runCommand(const ListFile &file, size_t index);
  void runBranches(const ListFile &file, size_t index);
  void offerMissingPackages(const ListFile &file, size_t index, bool isTaken);
  void offerLaterBranches(const ListFile &file, size_t index);
  void noteVersionRefusal(const ListFile &file, size_t index);
  void runEither(Span site, llvm::function_ref<void()> first, llvm::function_ref<void()> second);
  void merge(Span site, const Variables::Changes &first, const Variables::Changes &second);
  void runForeach(Block body, const Words &arguments);
  void runZipped(Block body, Values names, Values lists);
  void runWhile(Block body, const Invocation &opener);
  bool runIteration(Block body);
  void runScoped(Block body, const Words &arguments);
  void define(Block body, Words arguments, bool isMacro);
  void callDefined(const Callable &callable, Values arguments);

  Truth test(const Invocation &invocation);
  TracedText substituted(const Argument &argument) const;
  void expandInto(Words &words, const Argument &argument);
  TracedText dereference(std::string_view kind, const TracedText &name, Span reference);
  const TracedText *guess(std::string_view name);

  const Configuration &configuration_;
  llvm::StringMap<std::shared_ptr<const Callable>> callables_;
  Substitutions substitutions_;
  const Invocation *invocation_;
  llvm::StringRef builtinName_;
  Directory *directory_ = nullptr;
  Flow flow_ = Flow::Next;
  unsigned depth_ = 0;
  Branch branch_ = 0;
  Branch branchCount_ = 0;
  Span branchSite_;
  bool isTesting_ = false;
  size_t matchCount_ = 0;
  TracedText guessed_;
};

} // namespace culift::cmake
