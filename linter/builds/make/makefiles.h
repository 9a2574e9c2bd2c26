#pragma once

#include "builds/make/syntax.h"
#include "builds/reading.h"

#include <functional>
#include <llvm/ADT/StringSet.h>
#include <unordered_map>
#include <unordered_set>

namespace culift::make {

struct Makefile {
  std::vector<Line> lines;
  /// The variables that it refers to other than in a plain conditional.
  std::unordered_set<std::string> usedAsText;
};

/// Answers that no configuration can change, each with the work that it took.
struct Memo {
  /// By the place of a call that reads nothing but arguments, then by all of those.
  std::map<Span, llvm::StringMap<std::pair<TracedText, size_t>>> calls;
  struct ShellAnswer {
    TracedText script, output;
    size_t work = 0;
    std::vector<Gap> gaps;
  };
  llvm::StringMap<ShellAnswer> shellAnswers; ///< By the folder, the environment and the script.
  llvm::StringMap<size_t> idleCommands; ///< Lines of recipes that start no compiler, with their folders and variables.
  std::unordered_map<Path, llvm::StringSet<>> folders;
};

/// Splits each file once, however many configurations read it.
class Makefiles {
public:
  using Preprocessor = std::function<TracedText(const TracedText &)>;

  explicit Makefiles(const Files &files, Preprocessor preprocess = nullptr)
      : files_(files), preprocess_(std::move(preprocess)) {}

  llvm::Expected<const Makefile &> load(Path file);
  bool usesAsText(Path file, const std::string &variable) const {
    const auto found = loaded_.find(file);
    return found != loaded_.end() && found->second.usedAsText.contains(variable);
  }

  /// Whether an include in any file loaded so far may name it, even on a branch that is not taken.
  bool mayInclude(Path file) const;

  Memo memo;

private:
  const Files &files_;
  Preprocessor preprocess_;
  std::unordered_map<Path, Makefile> loaded_;
  std::unordered_set<std::string> includedNames_; ///< With * for each reference.
};

} // namespace culift::make
