#include "source/preprocess/pass.h"

#include "source/extract/unit_facts.h"
#include "source/preprocess/clang_arguments.h"
#include "source/preprocess/directive_recorder.h"
#include "source/preprocess/project_file_system.h"
#include "source/preprocess/syntax_errors.h"
#include "source/recover/host_uses.h"
#include "source/recover/idle_code.h"
#include "source/recover/needed_bodies.h"

#include "source/preprocess/directives_only.h"
#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>
#include <fmt/format.h>
#include <llvm/ADT/SmallVectorExtras.h>

namespace culift {
namespace {

constexpr int kMostTokens = 8'000'000;
/// The parser takes stack for each level.
constexpr size_t kDeepestBrackets = 256;

Gap partlyChecked(Span at, std::string_view reason) {
  return {.span = at,
          .reason = fmt::format("this file was only partly checked: {}", reason),
          .cause = "some files were only partly checked"};
}

/// Errors are the rule, since no header is read. Only those that mean that text went unseen are kept.
class Listener : public clang::DiagnosticConsumer {
public:
  explicit Listener(PassResult &result) : result_(result) {}

  void listenTo(DirectiveRecorder &recorder, const TokenStream &tokens) {
    recorder_ = &recorder;
    tokens_ = &tokens;
  }

  bool hasListened() const { return recorder_ != nullptr; }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level, const clang::Diagnostic &diagnostic) override {
    if (!recorder_)
      return;
    switch (diagnostic.getID()) {
    case clang::diag::warn_pp_undef_identifier:
      recorder_->noteUndefined(diagnostic.getLocation(), diagnostic.getArgIdentifier(0)->getName());
      break;
    case clang::diag::err_pp_expr_bad_token_lparen:
      recorder_->noteUnreadableCondition();
      break;
    case clang::diag::err_pp_hash_error:

      recorder_->noteErrorDirective(diagnostic.getLocation());
      break;
    case clang::diag::err_pp_include_too_deep:
    case clang::diag::err_pp_unterminated_conditional:
    case clang::diag::err_unterminated_block_comment:
    case clang::diag::err_unterm_macro_invoc:
    case clang::diag::err_conflict_marker:
    case clang::diag::err_unsupported_bom:
      noteGap(diagnostic);
      break;
    default:
      break;
    }
  }

private:
  void noteGap(const clang::Diagnostic &diagnostic) {
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    if (const Span at = tokens_->spanAt(diagnostic.getLocation(), 1))
      result_.gaps.push_back(partlyChecked(at, message.str()));
  }

  PassResult &result_;
  DirectiveRecorder *recorder_ = nullptr;
  const TokenStream *tokens_ = nullptr;
};

uint64_t hashPlaces(const std::vector<Candidate> &candidates, const TokenStream &tokens) {
  llvm::hash_code hash = 0;
  for (const Candidate &candidate : candidates) {
    const Span letters = tokens.spelled(candidate.tokens.last);
    // Any token may use a texture, so the whole length counts where there is one.
    hash = llvm::hash_combine(hash, candidate.name, std::hash<Path>()(letters.file), letters.offset,
                              candidate.need == Candidate::Need::Everything ? tokens.size() : 0);
  }
  return hash;
}

struct PassInput {
  const ParseJob &job;
  int architecture;
  const Files &files;

  llvm::function_ref<bool(const PassResult &)> shouldParse; ///< None for a skim.
  std::optional<llvm::ArrayRef<Path>> wholeFiles;           ///< If given, only the directives of the others are read.
};

/// Preprocesses the whole unit before parsing any of it: the tokens alone find every use, whatever the parse loses.
class PassAction : public clang::ASTFrontendAction {
public:
  PassAction(const PassInput &input, Listener &listener, PassResult &result)
      : input_(input), listener_(listener), result_(result),
        directivesOnly_(input.files, input.wholeFiles.value_or(llvm::ArrayRef<Path>())) {}

protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &, llvm::StringRef) override {
    return std::make_unique<clang::ASTConsumer>();
  }

  void ExecuteAction() override {
    clang::CompilerInstance &compiler = getCompilerInstance();
    clang::Preprocessor &preprocessor = compiler.getPreprocessor();
    compiler.getDiagnostics().setFatalsAsError(true);
    TokenStream tokens(compiler.getSourceManager(), compiler.getLangOpts());
    auto owned = std::make_unique<DirectiveRecorder>(preprocessor, tokens, input_.job, input_.files, result_);
    DirectiveRecorder &recorder = *owned;
    preprocessor.addPPCallbacks(std::move(owned));
    listener_.listenTo(recorder, tokens);
    if (input_.wholeFiles)
      preprocessor.setDependencyDirectivesGetter(directivesOnly_);
    if (!preprocess(preprocessor, recorder, tokens))
      return;

    const clang::IdentifierTable &words = preprocessor.getIdentifierTable();
    result_.looksAtArchitecture |= words.find("__CUDA_ARCH__") != words.end();
    result_.hidingMacros = findHidingMacros(recorder.skipped(), input_.job, input_.files, [&](std::string_view macro) {
      return preprocessor.getIdentifierInfo(macro)->hadMacroDefinition();
    });
    if (!input_.shouldParse)
      return;
    std::vector<Candidate> candidates = findCandidates(tokens, input_.job.language == Language::Cuda);
    if (const std::vector<Path> &focus = input_.job.focus; !focus.empty())
      std::erase_if(candidates, [&](const Candidate &each) {
        return each.need != Candidate::Need::Everything && each.kind != Reference::Kind::Using &&
               !llvm::is_contained(focus, tokens.site(each.tokens).file) &&
               !llvm::is_contained(focus, tokens.spelled(each.tokens.last).file);
      });
    const Outline outline = outlineOf(tokens);
    if (input_.architecture == 0)
      noteHostUses(result_.unit.architectureChoices, tokens, outline, input_.files);
    const NeededBodies bodies = findNeededBodies(tokens, outline, candidates, input_.job);
    result_.followsCallers = bodies.followsCallers;
    tokens.leaveOut(findIdleCode(tokens, outline, candidates, bodies.isNeeded));
    if (result_.looksAtArchitecture || input_.wholeFiles)
      result_.fingerprint = tokens.fingerprint(
          llvm::map_to_vector(candidates, [](const Candidate &candidate) { return candidate.tokens.last; }));
    result_.watchedPlaces = hashPlaces(candidates, tokens);
    compiler.getDiagnostics().setIgnoreAllWarnings(true);
    if (!result_.isForOtherVendor && input_.shouldParse(result_))
      parse(tokens, outline, candidates);
  }

private:
  void parse(TokenStream &tokens, const Outline &outline, const std::vector<Candidate> &candidates) {
    Unit parsed = collectUnitFacts(getCompilerInstance(), tokens, outline, candidates, input_.job, input_.files,
                                   result_.includesToolkit);
    parsed.includes = std::move(result_.unit.includes);
    parsed.macroTests = std::move(result_.unit.macroTests);
    parsed.architectureChoices = std::move(result_.unit.architectureChoices);
    parsed.macroHashes = std::move(result_.unit.macroHashes);
    parsed.versionRefusals = std::move(result_.unit.versionRefusals);

    result_.unit = std::move(parsed);
  }
  bool preprocess(clang::Preprocessor &preprocessor, DirectiveRecorder &recorder, TokenStream &tokens) {
    preprocessor.EnterMainSourceFile();
    if (input_.job.language == Language::Cuda || input_.job.isLoneHeader)
      recorder.provideMacrosOf("cuda_runtime.h");
    if (input_.job.isLoneHeader)
      recorder.provideMacrosOf("cuda.h");
    clang::Token token;
    for (preprocessor.Lex(token); token.isNot(clang::tok::eof); preprocessor.Lex(token)) {
      if (tokens.size() == kMostTokens)
        return giveUp(fmt::format("it expands to more than the limit of {} tokens", kMostTokens));
      if (!token.isAnnotation() && token.isNot(clang::tok::unknown))
        tokens.append(token, recorder.isInDoubtfulBranch());
    }
    tokens.finish();
    if (tokens.deepestNesting() > kDeepestBrackets)
      return giveUp(fmt::format("its brackets nest deeper than the limit of {}", kDeepestBrackets));
    if (const std::optional<Gap> error = findSyntaxError(tokens))
      result_.gaps.push_back(partlyChecked(error->span, error->reason));
    return true;
  }

  bool giveUp(std::string_view reason) {
    result_.gaps.push_back(Gap::total(input_.job.file, fmt::format("not checked: {}", reason)));
    return false;
  }

  const PassInput &input_;
  Listener &listener_;
  PassResult &result_;
  DirectivesOnly directivesOnly_;
};

PassResult run(const PassInput &input, clang::FileManager &fileManager) {
  PassResult result;
  Listener listener(result);
  clang::tooling::ToolInvocation invocation(clangArgumentsFor(input.job, input.architecture),
                                            std::make_unique<PassAction>(input, listener, result), &fileManager);
  invocation.setDiagnosticConsumer(&listener);
  invocation.run();
  if (!listener.hasListened())
    result.gaps.push_back(Gap::total(input.job.file, "not checked: the parser could not be started on it"));
  return result;
}

} // namespace

PassRunner::PassRunner(const Files &files, const std::vector<std::string> &probedHeaders)
    : files_(files), fileManager_(llvm::makeIntrusiveRefCnt<clang::FileManager>(
                         clang::FileSystemOptions(), makeProjectFileSystem(files, probedHeaders))) {}

PassRunner::~PassRunner() = default;

PassResult PassRunner::read(const ParseJob &job, int architecture,
                            llvm::function_ref<bool(const PassResult &)> shouldParse) {
  return run({job, architecture, files_, shouldParse}, *fileManager_);
}

PassResult PassRunner::skim(const ParseJob &job, int architecture, llvm::ArrayRef<Path> whole) {
  return run({job, architecture, files_, nullptr, whole}, *fileManager_);
}

PassResult PassRunner::glance(const ParseJob &job, int architecture) {
  return run({job, architecture, files_, [](const PassResult &) { return false; }, job.tellingFiles}, *fileManager_);
}

} // namespace culift
