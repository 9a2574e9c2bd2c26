#pragma once

#include "builds/make/variables.h"

#include <functional>

#include "builds/make/makefiles.h"
#include <llvm/ADT/STLFunctionalExtras.h>

namespace culift::make {

/// Expands references and calls, over the variables that it holds.
class Expander {
public:
  static constexpr int kDeepestReference = 200;
  /// In bytes copied, with a reference counted as `kCostOfReference`.
  static constexpr size_t kMostWorkPerReference = size_t{1} << 26;
  static constexpr size_t kMostWork = size_t{1} << 28;
  static constexpr size_t kCostOfReference = 64;

  /// What the functions with effects need of whoever reads the makefile.
  class Listener {
  public:
    virtual ~Listener() = default;
    virtual void evaluate(const TracedText &text) = 0;
    virtual void stop(const TracedText &message, Span call) = 0;
    virtual void noteTest(const TracedText &test, llvm::function_ref<std::optional<bool>()> decide) = 0;
    virtual void eitherBranch(Span cause, llvm::function_ref<void()> first, llvm::function_ref<void()> second) = 0;
  };

  Expander(const BuildContext &context, Path directory, const Environment &environment, Memo &memo, Listener &listener,
           std::vector<Gap> &gaps)
      : memo(memo), context_(context), directory_(directory), environment_(environment), listener_(listener),
        gaps_(gaps) {}

  TracedText expand(const TracedText &text);
  /// As a conditional sees it: a variable that is set nowhere is empty even after a missing include.
  TracedText expandTest(const TracedText &text);
  TracedText valueOf(const std::string &name);
  TracedText runShell(const TracedText &script, Span call);

  std::shared_ptr<Variable> findGlobal(const std::string &name);
  /// Nothing for a variable that is not defined.
  std::optional<Variable> find(const std::string &name);
  bool isLocal(std::string_view name) const;

  Memo &memo;
  VariableTable globals;
  const Scope *scope = nullptr;
  /// Automatic variables, arguments of calls and variables of loops; the last of a name counts.
  std::vector<std::pair<std::string, TracedText>> locals;
  /// Rises whenever a value follows from what is installed.
  size_t machineQuestions = 0;
  /// Set once an included file is missing, which might have defined any variable.
  Span missingInclude;
  size_t work = 0;

private:
  // expander.cpp
  void expandInto(const TracedText &text, TracedText &result);
  /// `inside` is a part of `text`.
  void expandReference(const TracedText &text, std::string_view inside, Span call, TracedText &result);
  void appendVariable(const std::string &name, Span call, TracedText &result);
  bool appendFrom(const Scope *from, const std::string &name, Span call, TracedText &result);
  void appendValue(const std::shared_ptr<Variable> &variable, const std::string &name, Span call, TracedText &result);

  // control_functions.cpp
  std::optional<TracedText> callFunction(std::string_view name, const TracedText &arguments, Span call);
  std::optional<TracedText> callExpanded(std::string_view name, const Words &arguments, Span call);
  TracedText callIf(const Words &arguments, Span call);
  TracedText callAndOr(bool isAnd, const Words &arguments, Span call);
  TracedText callForeach(const Words &arguments);
  TracedText callIntcmp(const Words &arguments, Span call);
  TracedText callLet(const Words &arguments);
  TracedText callVariable(const Words &arguments, Span call);
  std::optional<TracedText> callAfresh(std::string_view name, const TracedText &arguments, Span call);
  std::string keyOf(std::string_view name, const TracedText &arguments);
  TracedText callWildcard(const TracedText &patterns, bool isRealpath, Span call);
  TracedText describeVariable(std::string_view function, const std::string &name);

  const BuildContext &context_;
  Path directory_;
  const Environment &environment_;
  Listener &listener_;
  std::vector<Gap> &gaps_;
  std::vector<const Variable *> expanding_;
  llvm::DenseSet<const Memo::ShellAnswer *> usedAnswers_;
  size_t workLimit_ = 0, argumentCount_ = 0;
  size_t outsideUses_ = 0; ///< Rises whenever an expansion reads or changes anything but the arguments of its call.
  std::string called_;
  int depth_ = 0;
  bool isOverLimit_ = false;
};

/// Whether text counts as true to $(if). Nothing if that is unknown.
std::optional<bool> isNonEmpty(const TracedText &text);

} // namespace culift::make
