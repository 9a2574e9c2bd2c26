#pragma once

#include "builds/cmake/language/pattern.h"
#include "builds/cmake/language/syntax.h"
#include "builds/reading.h"

#include <map>
#include <set>

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

namespace culift::cmake {

/// What all evaluations of a tree share: parsed files, folder listings and compiled regular expressions.
class Workspace {
public:
  explicit Workspace(const BuildContext &context) : context_(context) {}

  const BuildContext &context() const { return context_; }
  const ListFile &listFile(Path file);
  /// Parses code that a project has put together, for cmake_language(EVAL).
  const ListFile &listFile(const TracedText &code, Span cause);
  const Pattern &pattern(std::string_view expression);
  const std::vector<Path> &list(Path folder);

  /// Whether a file parsed so far may assign the variable. If so, it is the project's own and not a switch.
  bool mayAssign(std::string_view name) const;

private:
  void noteAssignments(const ListFile &file);

  const BuildContext &context_;
  std::map<Path, ListFile> files_;
  std::map<std::pair<Span, std::string>, ListFile> evaluated_;
  llvm::StringMap<Pattern> patterns_;
  std::map<Path, std::vector<Path>> folders_;
  llvm::StringSet<> assigned_;
  /// The fixed start and end of computed names, as in set(HAVE_${feature} ON).
  std::set<std::pair<std::string, std::string>> assignedAffixes_;
};

} // namespace culift::cmake
