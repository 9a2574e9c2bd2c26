#include "source/frontend/pass.h"

#include "knowledge/table.h"
#include "knowledge/toolkit_headers.h"
#include "source/frontend/directives.h"
#include "source/frontend/idle_bodies.h"
#include "source/frontend/project_file_system.h"
#include "source/frontend/syntax_errors.h"
#include "source/frontend/unit_facts.h"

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

std::string dialectOf(const ParseJob &job) {
  if (job.language == Language::C)
    return "gnu17";
  const llvm::StringRef year = llvm::StringRef(job.standard).take_back(2);
  return llvm::is_contained({"11", "14", "20", "23"}, year) ? "gnu++" + year.str() : "gnu++17";
}

std::vector<std::string> commandLineFor(const ParseJob &job, int architecture) {
  const bool isCuda = job.language == Language::Cuda;
  // One fixed platform and no header folder of the machine's, so that findings are the same everywhere.
  std::vector<std::string> words{"clang",
                                 "-cc1",
                                 "-triple=x86_64-unknown-linux-gnu",
                                 "-fsyntax-only",
                                 "-nostdsysteminc",
                                 "-nobuiltininc",
                                 "-fno-builtin",
                                 "-fno-spell-checking",
                                 "-fno-caret-diagnostics",
                                 "-fdeclspec",
                                 "-fcxx-exceptions",
                                 "-fexceptions",
                                 "-fno-access-control",
                                 "-fgnuc-version=12.2.0",
                                 "-Wundef",
                                 "-std=" + dialectOf(job),
                                 "-x",
                                 isCuda                        ? "cuda"
                                 : job.language == Language::C ? "c"
                                                               : "c++",
                                 "-U__clang__",
                                 "-U__CUDA__",
                                 "-U__llvm__"};
  const auto define = [&](std::string_view definition) { words.push_back(fmt::format("-D{}", definition)); };
  static const std::vector<Row> macros = readTable("compiler-macros");
  for (const Row &row : macros)
    if (row["language"] != (isCuda ? "host" : "cuda"))
      define(row["definition"]);
  if (isCuda || llvm::is_contained(job.defines, "__NVCC__"))
    for (const std::string_view macro : {"__CUDACC_VER_MAJOR__", "__CUDACC_VER_MINOR__"})
      define(fmt::format("{}={}", macro, toolkitMacroValue(macro, job.target)));
  if (job.rdc)
    define("__CUDACC_RDC__");
  if (architecture != 0)
    define(fmt::format("__CUDA_ARCH__={}0", architecture));
  llvm::for_each(job.defines, define);
  for (const Path folder : job.includeFolders)
    words.push_back("-I" + folder.str());
  for (const Path file : job.forcedIncludes)
    llvm::append_values(words, "-include", file.str());
  words.push_back(job.file.str());
  return words;
}

Gap partlyChecked(Span at, std::string_view reason) {
  return {at, fmt::format("this file was only partly checked: {}", reason)};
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
      result_.hitErrorDirective = true;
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

struct PassInput {
  const ParseJob &job;
  const Files &files;
  const std::function<bool(uint64_t)> &shouldParse;
};

/// Preprocesses the whole unit before parsing any of it: the tokens alone find every use, whatever the parse loses.
class PassAction : public clang::ASTFrontendAction {
public:
  PassAction(const PassInput &input, Listener &listener, PassResult &result)
      : input_(input), listener_(listener), result_(result) {}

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
    if (!preprocess(preprocessor, recorder, tokens))
      return;

    const clang::IdentifierTable &words = preprocessor.getIdentifierTable();
    result_.looksAtArchitecture = words.find("__CUDA_ARCH__") != words.end();
    result_.hidingMacros = findHidingMacros(recorder.skipped(), input_.job, input_.files, [&](std::string_view macro) {
      return preprocessor.getIdentifierInfo(macro)->hadMacroDefinition();
    });
    const std::vector<Candidate> candidates = findCandidates(tokens, input_.job.language == Language::Cuda);
    tokens.leaveOut(findIdleBodies(tokens, candidates));
    if (result_.looksAtArchitecture)
      result_.fingerprint = tokens.fingerprint(
          llvm::map_to_vector(candidates, [](const Candidate &candidate) { return candidate.tokens.last; }));
    compiler.getDiagnostics().setIgnoreAllWarnings(true);
    if (!result_.isForOtherVendor && input_.shouldParse(result_.fingerprint))
      collectUnitFacts(compiler, tokens, candidates, input_.job, input_.files, result_);
  }

private:
  bool preprocess(clang::Preprocessor &preprocessor, DirectiveRecorder &recorder, TokenStream &tokens) {
    preprocessor.EnterMainSourceFile();
    if (input_.job.language == Language::Cuda || input_.job.isLoneHeader)
      recorder.provideMacrosOf("cuda_runtime.h");
    if (input_.job.isLoneHeader)
      recorder.provideMacrosOf("cuda.h");
    clang::Token token;
    for (preprocessor.Lex(token); token.isNot(clang::tok::eof); preprocessor.Lex(token)) {
      if (tokens.size() == kMostTokens) {
        result_.gaps.push_back(
            {Span::whole(input_.job.file),
             fmt::format("not checked: it expands to more than the limit of {} tokens", kMostTokens)});
        return false;
      }
      if (!token.isAnnotation() && token.isNot(clang::tok::unknown))
        tokens.append(token, recorder.isInDoubtfulBranch());
    }
    tokens.finish();
    if (const std::optional<Gap> error = findSyntaxError(tokens))
      result_.gaps.push_back(partlyChecked(error->span, error->reason));
    return true;
  }

  const PassInput &input_;
  Listener &listener_;
  PassResult &result_;
};

} // namespace

PassResult runPass(const ParseJob &job, int architecture, const Files &files,
                   const std::function<bool(uint64_t)> &shouldParse) {
  PassResult result;
  const PassInput input{job, files, shouldParse};
  Listener listener(result);
  const auto fileManager =
      llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), makeProjectFileSystem(files));
  clang::tooling::ToolInvocation invocation(commandLineFor(job, architecture),
                                            std::make_unique<PassAction>(input, listener, result), fileManager.get());
  invocation.setDiagnosticConsumer(&listener);
  invocation.run();
  if (!listener.hasListened())
    result.gaps.push_back({Span::whole(job.file), "not checked: the parser could not be started on it"});
  return result;
}

} // namespace culift
