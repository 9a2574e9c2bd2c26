#include "source/preprocess/directive_recorder.h"

#include "knowledge/declaring_headers.h"
#include "knowledge/toolkit_headers.h"
#include "knowledge/watched_names.h"
#include "source/preprocess/project_file_system.h"
#include "text/lines.h"
#include "text/tokens.h"

#include "text/file_index.h"
#include <clang/Lex/MacroInfo.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>

namespace culift {

using clang::SourceLocation;

DirectiveRecorder::DirectiveRecorder(clang::Preprocessor &preprocessor, const TokenStream &tokens, const ParseJob &job,
                                     const Files &files, PassResult &result)
    : preprocessor_(preprocessor), tokens_(tokens), job_(job), files_(files), result_(result) {
  notePlace({job.file});
}

void DirectiveRecorder::notePlace(CodePlace place) {
  if (job_.askingFiles && !place.file.empty())
    result_.places.push_back(place);
}

void DirectiveRecorder::provideMacrosOf(std::string_view header) {
  for (const std::string_view macro : describeHeader(header).macros) {
    clang::IdentifierInfo *name = preprocessor_.getIdentifierInfo(macro);
    if (preprocessor_.isMacroDefined(macro))
      continue;
    clang::Token value;
    value.startToken();
    value.setKind(clang::tok::numeric_constant);
    preprocessor_.CreateString(std::to_string(toolkitMacroValue(macro, job_.target)), value);
    clang::MacroInfo *definition = preprocessor_.AllocateMacroInfo(value.getLocation());
    definition->setTokens(value, preprocessor_.getPreprocessorAllocator());
    definition->setDefinitionEndLoc(value.getLocation());
    preprocessor_.appendDefMacroDirective(name, definition);
  }
}

Span DirectiveRecorder::directiveAround(SourceLocation location) const {
  const Span at = tokens_.spanAt(preprocessor_.getSourceManager().getExpansionLoc(location), 0);
  Span lines = lineAround(files_, at);
  const auto continues = [&](Span line) { return files_.text(line).ends_with('\\'); };
  while (lines.offset > 0 && continues(lineAround(files_, {at.file, lines.offset - 1, 0})))
    lines = lineAround(files_, {at.file, lines.offset - 1, 0}).through(lines);
  while (continues(lines) && wholeLines(files_, lines).end() < files_.text(at.file).size())
    lines = lines.through(lineAround(files_, wholeLines(files_, lines).atEnd()));
  return lines;
}

void DirectiveRecorder::noteUnreadHeader(const Include &include) {
  const HeaderOrigin origin = describeHeader(include.name).origin;
  provideMacrosOf(include.name);
  // Which headers bring cuda.h along differs from one release to the next.
  if (origin == HeaderOrigin::Toolkit && !isSurelyUndeclared("CUDA_VERSION", {include.name}, job_.target))
    provideMacrosOf("cuda.h");
  result_.includesToolkit |= origin == HeaderOrigin::Toolkit;
  result_.isForOtherVendor |= origin == HeaderOrigin::OtherVendor && !isInDoubtfulBranch();
  if (origin != HeaderOrigin::Unknown)
    return;
  // It may well include CUDA's headers, and a version guard must not fail for want of them.
  lacksHeaders_ = true;
  provideMacrosOf("cuda.h");
  provideMacrosOf("cuda_runtime_api.h");

  if (!include.isAngled && std::exchange(lastFileWithGap_, include.span.file) != include.span.file)
    result_.gaps.push_back(
        {include.span,
         fmt::format("'{}' is not in the project, so this file was checked without "
                     "it; name its folder with -I",
                     include.name),
         false,
         "some headers are not in the project, so their includers were checked without them; check out "
         "the submodules, or name their folders with -I"});
}

void DirectiveRecorder::InclusionDirective(SourceLocation hash, const clang::Token &, llvm::StringRef name,
                                           bool isAngled, clang::CharSourceRange nameRange,
                                           clang::OptionalFileEntryRef file, llvm::StringRef, llvm::StringRef,
                                           const clang::Module *, bool, clang::SrcMgr::CharacteristicKind) {
  const Span start = tokens_.spanAt(hash, 0);
  if (!start)
    return;
  Include include{name.str()};
  if (nameRange.getBegin().isFileID()) {
    include.span = tokens_.spanAt(nameRange.getBegin().getLocWithOffset(1), name.size());
    include.directive = Span::between(start.file, start.offset, include.span.end() + 1);
  } else {
    include.span = include.directive = directiveAround(hash);
  }
  include.isAngled = isAngled;
  include.isConditional = llvm::any_of(groups_, [&](const Group &group) {
    return !group.isIncludeGuard && preprocessor_.getSourceManager().isWrittenInSameFile(group.start, hash);
  });
  if (file && !file->getName().starts_with(kEmptyHeaderFolder))
    include.resolved = Path(file->getName());
  else
    noteUnreadHeader(include);
  notePlace({include.resolved});
  result_.unit.includes.push_back(std::move(include));
}

void DirectiveRecorder::noteTest(SourceLocation location, llvm::StringRef macro, bool isDefined, bool usesValue) {
  // Reserved names are the compiler's, and a macro that the build sets at times is the build's. Whoever includes a
  // lone header may set a switch, but a value has to come from somewhere.
  const bool mayComeFromHeader = !isDefined && !macro.starts_with("_") &&
                                 (usesValue ? !isNeverDefined(macro) : !isDeadMacro(macro)) &&
                                 !llvm::is_contained(job_.switchedMacros, macro);
  (isDefined || macro.starts_with("_") || isDeadMacro(macro) ? pending_.testsOthers : pending_.testsUnset) = true;
  pending_.usesVersion |= usesValue && isDefined && isToolkitVersionMacro(macro);
  pending_.isDoubtful |= mayComeFromHeader && (lacksHeaders_ || (job_.isLoneHeader && usesValue));
  pending_.isDoubtful |= !isDefined && llvm::is_contained(job_.unknownMacros, macro);
  const Span span = tokens_.spanAt(location, macro.size());
  if (span && isWatchedWord(macro) && isWatchedName(macro))
    result_.unit.macroTests.push_back({macro.str(), span, directiveAround(location), isDefined, usesValue});
}

void DirectiveRecorder::noteErrorDirective(SourceLocation location) {
  // One that asks for a further setting, as "choose an architecture" does, rules out no configuration.
  result_.hitErrorDirective |= groups_.empty() || groups_.back().isIncludeGuard || !groups_.back().isOpenToSettings ||
                               !preprocessor_.getSourceManager().isWrittenInSameFile(groups_.back().start, location);
  if (!groups_.empty() && groups_.back().usesVersion && !isInDoubtfulBranch() && tokens_.spanAt(location, 0))
    result_.unit.versionRefusals.push_back(directiveAround(location));
}

void DirectiveRecorder::noteUndefined(SourceLocation location, llvm::StringRef macro) {
  noteTest(location, macro, /*isDefined=*/false, /*usesValue=*/true);
  pending_.usesArchitecture |= macro == "__CUDA_ARCH__";
}

void DirectiveRecorder::MacroExpands(const clang::Token &name, const clang::MacroDefinition &definition,
                                     clang::SourceRange, const clang::MacroArgs *) {
  const llvm::StringRef macro = name.getIdentifierInfo()->getName();
  if (macro.starts_with("NV_IS_") || macro.starts_with("NV_PROVIDES_SM_")) {
    result_.looksAtArchitecture = true;
    if (int number = 0; !macro.rsplit('_').second.getAsInteger(10, number))
      result_.architectureBounds.push_back(number * 10);
  }
  if (!preprocessor_.isParsingIfOrElifDirective())
    return;
  noteTest(name.getLocation(), macro, /*isDefined=*/true, /*usesValue=*/true);
  if (macro == "__CUDA_ARCH__")
    pending_.usesArchitecture = true;
  else
    pending_.expanded.push_back(definition.getMacroInfo());
}

void DirectiveRecorder::noteArchitectureBounds(SourceLocation directive) {
  if (!pending_.usesArchitecture || !preprocessor_.isMacroDefined("__CUDA_ARCH__"))
    return;
  const auto note = [&](llvm::StringRef text) {
    if (int number = 0; !text.consumeInteger(0, number))
      result_.architectureBounds.push_back(number);
  };
  for (const Token &token : tokensIn(files_, directiveAround(directive)))
    note(token.text);
  for (const clang::MacroInfo *macro : pending_.expanded)
    for (const clang::Token &token : macro->tokens())
      if (token.is(clang::tok::numeric_constant))
        note(preprocessor_.getSpelling(token));
}

void DirectiveRecorder::MacroDefined(const clang::Token &name, const clang::MacroDirective *) {
  const llvm::StringRef macro = name.getIdentifierInfo()->getName();
  if (tokens_.spanAt(name.getLocation(), 0))
    result_.unit.macroHashes.push_back(llvm::djbHash(macro));
  if (!groups_.empty() && groups_.back().testedMacro == macro) {
    groups_.back().isIncludeGuard = true;
    groups_.back().isDoubtful = false;
  }
}

void DirectiveRecorder::Defined(const clang::Token &name, const clang::MacroDefinition &definition,
                                clang::SourceRange) {
  pending_.testedMacro = name.getIdentifierInfo()->getName();

  noteTest(name.getLocation(), pending_.testedMacro, bool(definition), /*usesValue=*/false);
}

void DirectiveRecorder::open(SourceLocation location, bool holds) {
  noteArchitectureBounds(location);
  pending_.start = location;
  pending_.taken = holds ? location : SourceLocation();
  pending_.isInDoubt = isInDoubtfulBranch();
  pending_.isOpenToSettings = pending_.testsUnset && !pending_.testsOthers;
  groups_.push_back(std::exchange(pending_, {}));
}

void DirectiveRecorder::If(SourceLocation location, clang::SourceRange, ConditionValueKind value) {
  open(location, value == CVK_True);
}

void DirectiveRecorder::Ifdef(SourceLocation location, const clang::Token &name,
                              const clang::MacroDefinition &definition) {
  Defined(name, definition, {});
  open(location, bool(definition));
}

void DirectiveRecorder::Ifndef(SourceLocation location, const clang::Token &name,
                               const clang::MacroDefinition &definition) {
  Defined(name, definition, {});
  open(location, !definition);
}

void DirectiveRecorder::Elif(SourceLocation location, clang::SourceRange, ConditionValueKind value, SourceLocation) {
  noteArchitectureBounds(location);
  const Group condition = std::exchange(pending_, {});
  if (groups_.empty())
    return;
  groups_.back().isDoubtful |= condition.isDoubtful;
  groups_.back().usesVersion |= condition.usesVersion;
  groups_.back().isOpenToSettings |= condition.testsUnset && !condition.testsOthers;
  groups_.back().usesArchitecture |= condition.usesArchitecture;
  if (value == CVK_True)
    groups_.back().taken = location;
}

void DirectiveRecorder::Else(SourceLocation location, SourceLocation) {
  if (!groups_.empty() && groups_.back().taken.isInvalid())
    groups_.back().taken = location;
}

void DirectiveRecorder::Endif(SourceLocation location, SourceLocation) {
  if (groups_.empty())
    return;
  if (const Group &group = groups_.back();
      group.usesArchitecture && job_.formerArchitecture && tokens_.spanAt(group.start, 0))
    result_.unit.architectureChoices.push_back(
        {directiveAround(group.start), 0, group.taken.isValid() ? directiveAround(group.taken) : Span()});
  if (const Group &group = groups_.back(); group.taken.isValid() && !group.isIncludeGuard)
    if (const Span taken = tokens_.spanAt(group.taken, 0))
      notePlace({taken.file, indexOf(files_, taken.file).directiveAt(taken.offset).branch});
  lastEndif_ = location;
  lastClosedStart_ = groups_.back().start;
  groups_.pop_back();
}

void DirectiveRecorder::SourceRangeSkipped(clang::SourceRange range, SourceLocation) {
  const bool isClosed = groups_.empty() || (range.getBegin() < lastEndif_ && lastEndif_ <= range.getEnd());
  const Span group = tokens_.spanAt(isClosed ? lastClosedStart_ : groups_.back().start, 0);
  const Span begin = tokens_.spanAt(range.getBegin(), 0);
  const Span end = tokens_.spanAt(range.getEnd(), 0);
  if (group && group.file == end.file && group.offset < end.offset)
    skipped_.push_back({lineAround(files_, group).through(end), begin.through(end)});
}

} // namespace culift
