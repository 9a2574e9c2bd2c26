#pragma once

#include "text/tokens.h"

#include <span>

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringRef.h>

namespace culift {

/// What one pass of Clang's lexer shows of a source file, whichever branches are taken. Comments and the insides of
/// strings play no part in it.
struct FileIndex {
  /// As written, such as "#ifdef NDEBUG".
  struct Directive {
    std::string_view keyword;
    std::string_view subject; ///< The first operand.
    Span span;                ///< From the # to the last token.
    Span operands;
    int branch = -1; ///< That it lies in, or opens.
  };

  /// The code under one #if, #elif or #else.
  struct Branch {
    size_t directive = 0;
    Span body;  ///< Up to the next directive of its group.
    Span group; ///< From the #if to the #endif.
    int parent = -1;
    int previous = -1; ///< In its group.
    int next = -1;
    bool isIncludeGuard = false;
    std::vector<std::string_view> words; ///< Of its own condition.
  };

  struct IncludeName {
    std::string name;
    bool isAngled = false;
    bool isProbe = false; ///< In __has_include.
    int branch = -1;      ///< That it lies in.
    uint32_t offset = 0;  ///< Of its directive.
  };

  std::string problem; ///< Why it cannot be parsed, if so.
  uint64_t contentHash = 0;
  std::vector<Directive> directives;
  std::vector<Branch> branches; ///< In the order of their directives.
  std::vector<IncludeName> includes;
  std::vector<std::string_view> testedMacros; ///< After #ifdef, #ifndef or defined.
  std::vector<std::string_view> namespaces;   ///< That it opens.
  std::vector<std::string> usings;            ///< "std" for a using-directive, "std::max" for a using-declaration.
  llvm::DenseSet<llvm::StringRef> words;
  bool hasComputedInclude = false;
  bool hasCudaSyntax = false;

  bool mentions(std::string_view word) const { return words.contains(word); }
  /// The innermost one, or -1. A directive that opens a branch lies outside it.
  int branchAt(uint32_t offset) const;
  /// The branch itself, or the nearest around it, that is no include guard; else -1.
  int conditionalOf(int branch) const;
  /// Whether a conditional other than an include guard lies around the place.
  bool isConditional(uint32_t offset) const { return conditionalOf(branchAt(offset)) >= 0; }
  /// Those whose conditions decide whether the branch is taken: itself, those before it and those around it.
  llvm::SmallVector<const Branch *> branchesDeciding(int branch) const;
  /// The words of their conditions.
  std::vector<std::string_view> wordsOver(int branch) const;
  /// The last one that starts at or before the place.
  const Directive &directiveAt(uint32_t offset) const;
  /// Whether code under `outer` is compiled whenever that at `offset` is, by nesting alone.
  bool isWithin(uint32_t offset, int outer) const {
    return outer < 0 || (branches[outer].body.offset <= offset && offset <= branches[outer].body.end());
  }
  std::span<const Directive> directivesIn(Span span) const;
  /// Whether every conditional that `span` touches lies inside it or around it.
  bool hasWholeConditionals(Span span) const { return branchAt(span.offset) == branchAt(span.end()); }
};

const FileIndex &indexOf(const Files &files, Path file);

/// The tokens of a file's code that no conditional but an include guard stands over.
std::vector<Token> tokensOutsideConditions(const Files &files, Path file);

} // namespace culift
