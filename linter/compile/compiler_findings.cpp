#include "compile/compiler_findings.h"

#include "code/block_edits.h"
#include "compile/diagnostics.h"
#include "compile/error_fixes.h"
#include "fix/diff.h"
#include "fix/edits.h"
#include "knowledge/api.h"
#include "model/rule_info.h"
#include "model/settings.h"
#include "program/unit_headers.h"
#include "text/file_index.h"
#include "text/lines.h"
#include "text/matches.h"
#include "text/name_list.h"
#include "text/tokens.h"

namespace culift {
namespace {

constexpr size_t kLongestMessage = 300;

/// The line of `to` that a line of `from` came from or became. One that only `from` has goes to its neighbour.
size_t matchingLine(std::string_view from, std::string_view to, size_t line) {
  ptrdiff_t shift = 0;
  for (const Hunk &hunk : hunksBetween(from, to, 0)) {
    const auto removed = std::ranges::count(hunk.lines, '-', &Hunk::Line::mark),
               added = std::ranges::count(hunk.lines, '+', &Hunk::Line::mark);
    if (line < hunk.oldStart)
      break;
    if (line < hunk.oldStart + removed)
      return hunk.newStart + std::min<ptrdiff_t>(line - hunk.oldStart, std::max<ptrdiff_t>(added - 1, 0));
    shift += added - removed;
  }
  return line + shift;
}

/// Without its indentation.
Span spanOfLine(const Files &files, Path file, size_t line) {
  const std::string_view text = files.text(file);
  size_t offset = 0;
  for (; line > 1 && text.find('\n', offset) != std::string_view::npos; --line)
    offset = text.find('\n', offset) + 1;
  const Span whole = lineAround(files, Span::between(file, offset, offset));
  return Span::between(file, whole.offset + indentationAt(files, whole).size(), whole.end());
}

std::string quotedName(const std::string &message) {
  std::vector<std::string> groups;
  return matches("[\"']([A-Za-z_][A-Za-z0-9_]*)[\"']", message, &groups) ? groups[1] : "";
}

/// The project's #define of a word that stands on the line of a library's header where the error is.
const FileIndex::Directive *clashingMacro(const Files &files, const Unit &unit, const Diagnostic &error) {
  if (error.header.empty() || !files.isFile(error.header))
    return nullptr;
  const std::vector<Token> words = tokensIn(files, spanOfLine(files, error.header, error.headerLine));
  for (const Path file : filesOf(unit))
    for (const FileIndex::Directive &directive : indexOf(files, file).directives)
      if (directive.keyword == "define" && unit.defines(directive.subject) &&
          llvm::any_of(words, [&](const Token &word) { return word.text == directive.subject; }))
        return &directive;
  return nullptr;
}

class Interrogation {
public:
  explicit Interrogation(const CompileRequest &request) : request_(request), root_(request.shown.settings.root) {}

  llvm::Expected<CompileReport> run() {
    jobs_ = planCompiles(request_.fixed);
    std::erase_if(jobs_, [&](const CompileJob &job) { return !request_.isWanted(*job.unit); });
    auto results = compileAll(jobs_, request_.target, request_.fixed, request_.fixed.files, request_.progress);
    if (!results)
      return results.takeError();
    for (const auto &[job, result] : llvm::zip(jobs_, *results))
      if (llvm::Error error = take(job, result))
        return error;
    std::vector<Finding> findings = addPrerequisites(request_.shown, std::move(drafts_));
    if (llvm::Error error = keepAcceptedFixes(findings))
      return error;
    return CompileReport{std::move(findings), remark()};
  }

private:
  std::string remark() const {
    size_t skipped = 0;
    std::string reasons;
    for (const auto &[reason, files] : notCompiled_) {
      skipped += files.size();
      reasons += fmt::format("\nNot compiled, since {}: {}.", reason, listOfNames(files, ""));
    }
    return fmt::format("Compiled {} of {} unit{} with nvcc {}.{}", jobs_.size() - skipped, jobs_.size(),
                       jobs_.size() == 1 ? "" : "s", request_.target.release.str(), reasons);
  }

  Span placeIn(const Files &files, const Files &compiled, const Diagnostic &error, Path unit) const {
    if (error.file.empty() || !files.isFile(error.file))
      return Span::whole(unit);
    return spanOfLine(files, error.file, matchingLine(compiled.text(error.file), files.text(error.file), error.line));
  }

  bool isKnown(const Diagnostic &error, Path unit) const {
    const Files &files = request_.fixed.files;
    const Span line = placeIn(files, files, error, unit);
    const auto isOnLine = [&](Span span) {
      return span.file == line.file && span.hasLine() && line.hasLine() &&
             wholeLines(files, line).contains(span.atStart());
    };
    return llvm::any_of(request_.known, [&](const Finding &finding) {
      return finding.severity == Severity::Error &&
             (isOnLine(finding.span) ||
              llvm::any_of(finding.related, [&](const RelatedPlace &each) { return isOnLine(each.span); }) ||
              (finding.subject.size() > 3 && error.message.find(finding.subject) != std::string::npos));
    });
  }

  /// What the release being left says to the unit as the user has it. Nothing if it could not say.
  llvm::Expected<std::optional<std::vector<Diagnostic>>> formerErrors(const CompileJob &job) {
    if (!request_.former)
      return std::nullopt;
    // A fix may have changed its flags too.
    if (!unfixedJobs_)
      unfixedJobs_ = planCompiles(request_.shown);
    const std::vector<CompileJob> &unfixed = *unfixedJobs_;
    const auto same = llvm::find_if(unfixed, [&](const CompileJob &each) { return each.unit->file == job.unit->file; });
    auto results = compileAll({same == unfixed.end() ? &job : &*same, 1}, *request_.former, request_.shown,
                              request_.shown.files, request_.progress);
    if (!results)
      return results.takeError();
    std::vector<Diagnostic> errors = errorsIn(results->front().output, root_);
    return results->front().succeeded || !errors.empty() ? std::optional(std::move(errors)) : std::nullopt;
  }

  llvm::Error take(const CompileJob &job, const CompileResult &result) {
    const Path unit = job.unit->file;
    std::vector<Diagnostic> errors = result.succeeded ? std::vector<Diagnostic>() : errorsIn(result.output, root_);
    std::string reason = result.whyNotCompiled;
    if (!result.succeeded && errors.empty() && reason.empty())
      reason =
          "nvcc said: " + llvm::StringRef(result.output).trim().split('\n').first.take_front(kLongestMessage).str();
    for (const Diagnostic &error : errors)
      if (const std::optional<Api> api = findApi(error.missingHeader);
          !error.missingHeader.empty() && !(api && api->isRemovedIn(request_.target.release)))
        reason = fmt::format("'{}' is missing", error.missingHeader);
      else if (error.message.find("unsupported GNU version") != std::string::npos)
        reason = "this nvcc does not take the machine's GCC";
    if (!reason.empty()) {
      notCompiled_[reason].push_back(unit.shown());
      return llvm::Error::success();
    }
    const bool hasKnownCause = std::erase_if(errors, [&](const Diagnostic &error) { return isKnown(error, unit); }) > 0;
    if (errors.empty())
      return llvm::Error::success();
    auto former = formerErrors(job);
    if (!former)
      return former.takeError();
    failed_.push_back(job);
    const size_t first = drafts_.size();
    std::set<Path> brokenHeaders;
    for (const Diagnostic &error : errors) {
      if (brokenHeaders.contains(error.header))
        continue;
      const FileIndex::Directive *macro = clashingMacro(request_.shown.files, *job.unit, error);
      const Span place = macro ? macro->span : placeIn(request_.shown.files, request_.fixed.files, error, unit);
      if (macro)
        brokenHeaders.insert(error.header);
      if (foldsIntoEarlier(error, place, first))
        continue;
      Draft &draft = describe(error, place);
      if (macro)
        explainClash(*macro, error, draft.finding);
      const auto isSame = [&](const Diagnostic &old) {
        return placeIn(request_.shown.files, request_.shown.files, old, unit) == place;
      };
      draft.finding.under(job.condition);

      // Unless it is named, the release being left may be older than the one that was asked. But an optional part
      // that neither builds is more likely meant for another machine.
      const bool isOptional = !job.condition.isDefault() && !draft.finding.fix &&
                              llvm::any_of(request_.fixed.build.steps, [](const Step &each) {
                                return each.driver == Driver::Nvcc && each.command.condition.isDefault();
                              });
      if (*former && llvm::any_of(**former, isSame) &&
          (request_.shown.settings.from || !job.hasKnownFlags || isOptional))
        draft.finding.doubt(
            fmt::format("not due to the upgrade, since nvcc {} refuses it too", request_.former->release.str()));
      else if (hasKnownCause && !draft.finding.fix)
        draft.finding.doubt("unless it follows from another finding in this unit");
      else if (!job.hasKnownFlags && !(*former && (*former)->empty()) && !draft.finding.fix)
        draft.finding.doubt("unless a flag that culift could not see cures it");
    }
    return llvm::Error::success();
  }

  /// One header's error in many units, one message in many places, and a name whose declaration failed are one cause.
  bool foldsIntoEarlier(const Diagnostic &error, Span place, size_t firstOfUnit) {
    const std::string name = quotedName(error.message);
    for (const auto &[index, draft] : llvm::enumerate(drafts_)) {
      Finding &earlier = draft.finding;
      if (earlier.span == place)
        return true;
      const bool follows = index >= firstOfUnit && !name.empty() && earlier.span.hasLine() &&
                           matches("undefined|not declared", error.message) &&
                           llvm::any_of(tokensIn(request_.shown.files, earlier.span),
                                        [&](const Token &token) { return token.text == name; });
      if ((follows || earlier.subject == error.message) && (!earlier.fix || !draft.includes.empty()) &&
          (!earlier.fix || earlier.span.file == place.file)) {
        if (llvm::none_of(earlier.related, [&](const RelatedPlace &each) { return each.span == place; }))
          earlier.related.push_back({place, error.message.substr(0, kLongestMessage)});
        return true;
      }
    }
    return false;
  }

  llvm::StringRef lineAt(Span place) const {
    const Files &files = request_.shown.files;
    return place.hasLine() ? llvm::StringRef(files.text(lineAround(files, place))).trim() : "";
  }

  Draft &describe(const Diagnostic &error, Span place) {
    Draft &draft =
        drafts_.emplace_back(Draft{{.span = place, .subject = error.message, .rule = std::string(kCompilerRule)}});
    draft.finding.message = fmt::format("nvcc {} says: {}", request_.target.release.str(),
                                        llvm::StringRef(error.message).take_front(kLongestMessage).rtrim(':').str());
    if (const llvm::StringRef line = lineAt(place); !line.empty() && line.size() <= kLongestMessage)
      draft.finding.message += fmt::format(", at '{}'", line.str());
    const std::vector<LogCause> causes =
        causesIn(llvm::StringRef(error.text).split('\n').first, request_.target.release);
    if (!causes.empty() && place.hasLine())
      proposeFix(request_.shown, causes.front(), error.text, draft);
    if (!draft.finding.fix)
      draft.finding.manual =
          causes.empty() ? "culift knows no fix for this error\n" +
                               llvm::StringRef(error.text).split("\n\n").first.take_front(3 * kLongestMessage).str()
                         : fmt::format("{}\n{}", causes.front().explanation, causes.front().remedy);
    return draft;
  }

  void explainClash(const FileIndex::Directive &macro, const Diagnostic &error, Finding &finding) const {
    finding.message += fmt::format("; the macro '{}' replaces a name in {}", macro.subject, error.header.name());
    finding.decline("the header uses this word itself", "rename the macro, or include the header above it");
    if (error.header.parent().name() != "include")
      return;
    finding.manual.clear();
    finding.fix = {
        fmt::format("include <{}> above the macro", error.header.name()),
        {insertBefore(request_.shown.files, macro.span, {fmt::format("#include <{}>", error.header.name())})},
        {"each unit that reads this line can include that header"}};
  }

  /// Carries the proposals over to the fixed text, and compiles again.
  llvm::Error keepAcceptedFixes(std::vector<Finding> &findings) const {
    const Files &shown = request_.shown.files, &fixed = request_.fixed.files;
    std::set<Edit> edits;
    for (const Finding &finding : findings)
      for (Edit edit : finding.fix ? finding.fix->edits : std::vector<Edit>()) {
        const Path file = edit.span.file;
        const Span before = lineAround(shown, edit.span);
        const size_t line = matchingLine(shown.text(file), fixed.text(file),
                                         1 + llvm::count(shown.text(file).substr(0, before.offset), '\n'));
        const Span after = lineAround(fixed, spanOfLine(fixed, file, line));
        edit.span.offset += after.offset - before.offset;
        if (shown.text(before) == fixed.text(after) || edit.span.offset == after.offset)
          edits.insert(edit);
      }
    if (edits.empty())
      return llvm::Error::success();
    Files trial;
    for (const auto &[file, text] : fixed.overlaid())
      trial.overlay(file, text);
    for (auto &[file, text] : llvm::expectedToOptional(editedTexts(fixed, {"", {edits.begin(), edits.end()}}))
                                  .value_or(std::map<Path, std::string>()))
      trial.overlay(file, std::move(text));
    auto results = compileAll(failed_, request_.target, request_.fixed, trial, request_.progress);
    if (!results)
      return results.takeError();
    for (const auto &[job, result] : llvm::zip(failed_, *results))
      for (const Diagnostic &error : errorsIn(result.output, root_))
        for (Finding &finding : findings)
          if (finding.fix && finding.span == placeIn(shown, trial, error, job.unit->file) &&
              (error.message == finding.subject || causesIn(error.text, request_.target.release).empty()))
            finding.decline("the compiler refuses the usual fix too: " + error.message.substr(0, kLongestMessage),
                            culift::describe(*finding.fix));
    return llvm::Error::success();
  }

  const CompileRequest &request_;
  Path root_;
  std::vector<CompileJob> jobs_, failed_;
  std::optional<std::vector<CompileJob>> unfixedJobs_;
  std::vector<Draft> drafts_;
  std::map<std::string, std::vector<std::string>> notCompiled_;
};

} // namespace

llvm::Expected<CompileReport> askCompiler(const CompileRequest &request) { return Interrogation(request).run(); }

} // namespace culift
