#pragma once

#include "source/preprocess/pass.h"
#include "source/preprocess/skipped_code.h"
#include "source/preprocess/token_stream.h"

#include <clang/Lex/PPCallbacks.h>

namespace clang {
class MacroInfo;
class Preprocessor;
} // namespace clang

namespace culift {

/// Follows the preprocessor: records includes, macro tests and skipped branches, and defines the macros of toolkit
/// headers in place of reading them.
class DirectiveRecorder : public clang::PPCallbacks {
public:
  DirectiveRecorder(clang::Preprocessor &preprocessor, const TokenStream &tokens, const ParseJob &job,
                    const Files &files, PassResult &result);

  void provideMacrosOf(std::string_view header);
  /// The condition being evaluated calls a macro that is not defined.
  void noteUnreadableCondition() { pending_.isDoubtful = true; }
  /// An undefined name was used as a value in the condition being evaluated.
  void noteUndefined(clang::SourceLocation location, llvm::StringRef macro);
  void noteErrorDirective(clang::SourceLocation location);
  bool isInDoubtfulBranch() const {
    return !groups_.empty() && (groups_.back().isDoubtful || groups_.back().isInDoubt);
  }
  const std::vector<SkippedBranches> &skipped() const { return skipped_; }

  bool FileNotFound(llvm::StringRef) override { return true; }
  void InclusionDirective(clang::SourceLocation hash, const clang::Token &, llvm::StringRef name, bool isAngled,
                          clang::CharSourceRange nameRange, clang::OptionalFileEntryRef file, llvm::StringRef,
                          llvm::StringRef, const clang::Module *, bool, clang::SrcMgr::CharacteristicKind) override;
  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &, clang::SourceRange,
                    const clang::MacroArgs *) override;
  void MacroDefined(const clang::Token &name, const clang::MacroDirective *) override;
  void Defined(const clang::Token &name, const clang::MacroDefinition &definition, clang::SourceRange) override;
  void If(clang::SourceLocation location, clang::SourceRange, ConditionValueKind) override;
  void Ifdef(clang::SourceLocation location, const clang::Token &name, const clang::MacroDefinition &) override;
  void Ifndef(clang::SourceLocation location, const clang::Token &name, const clang::MacroDefinition &) override;
  void Elif(clang::SourceLocation, clang::SourceRange, ConditionValueKind, clang::SourceLocation) override;
  void Else(clang::SourceLocation, clang::SourceLocation) override;
  void Endif(clang::SourceLocation, clang::SourceLocation ifLocation) override;
  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation endif) override;

private:
  /// One #if with its #elif and #else branches.
  struct Group {
    clang::SourceLocation start;
    llvm::StringRef testedMacro;
    bool isIncludeGuard = false;
    bool isDoubtful = false; ///< By its own conditions.
    bool isInDoubt = false;  ///< By those around it.
    clang::SourceLocation taken;
    bool usesArchitecture = false;
    bool usesVersion = false;
    bool testsUnset = false; ///< A macro that a build could set, and has not.
    bool testsOthers = false;
    bool isOpenToSettings = false; ///< One of its conditions so far tests only unset macros.

    std::vector<const clang::MacroInfo *> expanded;
  };

  void open(clang::SourceLocation location, bool holds);
  void noteArchitectureBounds(clang::SourceLocation directive);
  void noteTest(clang::SourceLocation location, llvm::StringRef macro, bool isDefined, bool usesValue);
  void notePlace(CodePlace place);
  void noteUnreadHeader(const Include &include);
  Span directiveAround(clang::SourceLocation location) const;

  clang::Preprocessor &preprocessor_;
  const TokenStream &tokens_;
  const ParseJob &job_;
  const Files &files_;
  PassResult &result_;
  std::vector<Group> groups_;
  std::vector<SkippedBranches> skipped_;
  Group pending_; ///< What is known of the condition being evaluated.
  clang::SourceLocation lastEndif_, lastClosedStart_;
  bool lacksHeaders_ = false;
  Path lastFileWithGap_;
};

} // namespace culift
