#include "source/preprocess/skipped_code.h"

#include "knowledge/toolkit_headers.h"
#include "knowledge/watched_names.h"
#include "source/name_shape.h"
#include "text/file_index.h"

#include <set>
#include <span>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace culift {
namespace {

using Tokens = std::span<const Token>;
using MacroSet = std::vector<std::string>;

struct Branch {
  MacroSet macros;
  bool isOfInterest = false;
  std::vector<Path> goals;
  std::vector<std::string_view> defines;
};

std::string_view textAt(Tokens tokens, size_t index) { return index < tokens.size() ? tokens[index].text : ""; }

class BranchFinder {
public:
  BranchFinder(const ParseJob &job, llvm::function_ref<bool(std::string_view)> wasDefined)
      : job_(job), wasDefined_(wasDefined) {}

  void read(const Files &files, const SkippedBranches &skipped) {
    const FileIndex &index = indexOf(files, skipped.group.file);
    const std::span<const FileIndex::Directive> directives = index.directivesIn(skipped.group);
    const bool leadsOn = llvm::any_of(index.directivesIn(skipped.text), [](const FileIndex::Directive &each) {
      return each.keyword == "define" || each.keyword == "include";
    });
    if (!leadsOn && !asks(index, skipped.text))
      return;
    MacroSet otherwise;
    for (int at = directives.empty() ? -1 : directives.front().branch; at >= 0; at = index.branches[at].next) {
      const FileIndex::Directive &directive = index.directives[index.branches[at].directive];
      const Span body = index.branches[at].body;
      if (body.offset >= skipped.group.end())
        break;
      const std::vector<Token> condition = tokensIn(files, directive.operands);
      const bool isInverted = directive.keyword.ends_with("ndef");
      if (directive.span.offset >= skipped.text.offset) {
        Branch &branch = branches_.emplace_back(otherwise);
        llvm::append_range(branch.macros, macrosFor(condition, isInverted));
        readBody(files, index, body, branch);
      }
      llvm::append_range(otherwise, macrosFor(condition, !isInverted));
    }
  }

  /// A macro that the project itself defines under other conditions is not a switch; those conditions may be.
  std::vector<HidingMacros> hidingMacros(llvm::function_ref<bool(std::string_view)> isDerived) const {
    std::set<std::string_view> wanted;
    for (const Branch &branch : branches_) {
      for (const std::string &setting : branch.macros)
        if (branch.isOfInterest || !branch.goals.empty())
          wanted.insert(macroOf(setting));
    }
    std::vector<HidingMacros> found;
    for (const Branch &branch : branches_) {
      const bool matters = branch.isOfInterest ||
                           llvm::any_of(branch.defines, [&](std::string_view macro) { return wanted.contains(macro); });
      if ((matters || !branch.goals.empty()) && !branch.macros.empty() &&
          llvm::none_of(branch.macros, [&](const std::string &each) { return isDerived(macroOf(each)); }))
        found.push_back({branch.macros, matters ? std::vector<Path>() : branch.goals});
    }
    return found;
  }

private:
  /// Whether a question stands in that text.
  bool asks(const FileIndex &index, Span text) const {
    return !job_.askingFiles || llvm::any_of(*job_.askingFiles, [&](const AskingFile &asking) {
      return asking.file == text.file && llvm::any_of(asking.branches, [&](int branch) {
               return branch >= 0 && text.contains(index.branches[branch].body.atStart());
             });
    });
  }

  void readBody(const Files &files, const FileIndex &index, Span body, Branch &branch) const {
    const bool asks = this->asks(index, body);
    for (const FileIndex::Directive &directive : index.directivesIn(body)) {
      if (directive.keyword == "define")
        branch.defines.push_back(directive.subject);
      else if (directive.keyword == "include")
        readInclude(llvm::StringRef(files.text(directive.operands)).trim("<>\""), asks, branch);
    }
    const std::vector<Token> tokens =
        branch.macros.empty() || branch.isOfInterest || !asks ? std::vector<Token>() : tokensIn(files, body);
    for (size_t at = 0; at < tokens.size() && !branch.isOfInterest; ++at)
      branch.isOfInterest = isTelltale(tokens, at);
    branch.isOfInterest &= !branch.macros.empty();
  }

  /// What to define for the first alternative of `condition` that can be made true, or false if `isInverted`.
  MacroSet macrosFor(Tokens condition, bool isInverted) const {
    MacroSet macros;
    bool isNegated = isInverted;
    bool isHopeless = false;
    for (size_t at = 0; at < condition.size(); ++at) {
      const std::string_view text = condition[at].text;
      if (text == (isInverted ? "&&" : "||")) {
        if (!isHopeless && !macros.empty())
          break;
        macros.clear();
        isHopeless = false;
      }
      if (text == "&&" || text == "||" || text == "!")
        isNegated = text == "!" ? !isNegated : isInverted;
      if (condition[at].kind != Token::Kind::Word || text == "defined" || isNegated || wasDefined_(text))
        continue;
      isHopeless |=
          isDeadMacro(text) || textAt(condition, at + 1) == "(" || llvm::is_contained(job_.switchedMacros, text);
      macros.push_back(settingFor(text, textAt(condition, at + 1), textAt(condition, at + 2)));
    }
    return isHopeless ? MacroSet() : macros;
  }

  static std::string settingFor(std::string_view macro, std::string_view comparison, llvm::StringRef operand) {
    int64_t number = 0;
    if ((comparison != "==" && comparison != ">=" && comparison != ">") || operand.getAsInteger(0, number))
      return std::string(macro);
    return fmt::format("{}={}", macro, comparison == ">" ? number + 1 : number);
  }

  void readInclude(llvm::StringRef name, bool countsToolkit, Branch &branch) const {
    const llvm::StringRef fileName = llvm::sys::path::filename(name);
    branch.isOfInterest |= (countsToolkit && describeHeader(name).origin == HeaderOrigin::Toolkit) ||
                           llvm::is_contained(job_.cudaHeaderNames, fileName);
    if (job_.askingFiles)
      for (const AskingFile &asking : *job_.askingFiles)
        if (llvm::is_contained(asking.ways, fileName))
          branch.goals.push_back(asking.file);
  }

  bool isTelltale(Tokens tokens, size_t at) const {
    const std::string_view text = tokens[at].text;
    if (tokens[at].kind == Token::Kind::String)
      return job_.language == Language::Cuda && hasLimitedInstruction(text);
    if (tokens[at].kind != Token::Kind::Word)
      return false;

    const std::string_view before = textAt(tokens, at - 1);
    const bool readsTuple = text == "get" && textAt(tokens, at + 1) == "<" && at + 2 < tokens.size() &&
                            tokens[at + 2].kind == Token::Kind::Number;
    return isTelltaleWord(text) || (readsTuple && (before == "." || before == "->")) ||
           ((before == "." || before == "->" || textAt(tokens, at + 1) == "<") && isWatchedWord(text));
  }

  const ParseJob &job_;
  llvm::function_ref<bool(std::string_view)> wasDefined_;
  std::vector<Branch> branches_;
};

} // namespace

std::vector<HidingMacros> findHidingMacros(const std::vector<SkippedBranches> &skipped, const ParseJob &job,
                                           const Files &files, llvm::function_ref<bool(std::string_view)> wasDefined) {
  if (job.askingFiles && job.askingFiles->empty())
    return {};
  BranchFinder finder(job, wasDefined);
  for (const SkippedBranches &branches : skipped)
    if (!llvm::is_contained(job.exploredHeaders, branches.group.file))
      finder.read(files, branches);
  std::optional<llvm::DenseSet<llvm::StringRef>> derived;
  return finder.hidingMacros([&](std::string_view macro) {
    if (!derived) {
      derived.emplace();
      for (const SkippedBranches &each : skipped)
        for (const FileIndex::Directive &directive : indexOf(files, each.text.file).directivesIn(each.text))
          if (directive.keyword == "define")
            derived->insert(directive.subject);
    }
    return derived->contains(macro);
  });
}

} // namespace culift
