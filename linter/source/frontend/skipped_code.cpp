#include "source/frontend/skipped_code.h"

#include "knowledge/toolkit_headers.h"
#include "knowledge/watched_names.h"
#include "source/name_shape.h"
#include "text/preprocessor_line.h"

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
  std::vector<std::string_view> defines;
};

std::string_view textAt(Tokens tokens, size_t index) { return index < tokens.size() ? tokens[index].text : ""; }

bool defines(llvm::StringRef text, llvm::StringRef macro) {
  for (size_t at = text.find(macro); at != llvm::StringRef::npos; at = text.find(macro, at + 1)) {
    const llvm::StringRef after = text.substr(at + macro.size());
    if (text.take_front(at).rtrim(" \t").ends_with("define") && (after.empty() || llvm::isSpace(after.front())))
      return true;
  }
  return false;
}

class BranchFinder {
public:
  BranchFinder(const ParseJob &job, llvm::function_ref<bool(std::string_view)> wasDefined)
      : job_(job), wasDefined_(wasDefined) {}

  void read(Tokens tokens, uint32_t firstSkipped) {
    MacroSet otherwise;
    int depth = 0;
    for (size_t at = 0; at < tokens.size(); ++at) {
      const PreprocessorLine line = preprocessorLineAt(tokens, at);
      depth += line.nestingStep();
      if (depth == 1 && (line.opensConditional() || line.continuesConditional())) {
        const bool isInverted = line.keyword.ends_with("ndef");
        Branch &branch = branches_.emplace_back();
        if (tokens[at].span.offset >= firstSkipped) {
          branch.macros = otherwise;
          llvm::append_range(branch.macros, macrosFor(line.operands, isInverted));
        }
        llvm::append_range(otherwise, macrosFor(line.operands, !isInverted));
        at += line.tokens.size() - 1;
      } else if (tokens[at].span.offset >= firstSkipped && !branches_.empty()) {
        Branch &branch = branches_.back();
        if (line.keyword == "define")
          branch.defines.push_back(textAt(line.operands, 0));
        if (!branch.macros.empty() && !branch.isOfInterest)
          branch.isOfInterest = line.keyword == "include" ? includesCuda(line.operands) : isTelltale(tokens, at);
      }
    }
  }

  /// A macro that the project itself defines under other conditions is not a switch; those conditions may be.
  std::vector<MacroSet> hidingMacros(llvm::function_ref<bool(std::string_view)> isDerived) const {
    std::set<std::string_view> wanted;
    for (const Branch &branch : branches_) {
      for (const std::string &setting : branch.macros)
        if (branch.isOfInterest)
          wanted.insert(macroOf(setting));
    }
    std::vector<MacroSet> found;
    for (const Branch &branch : branches_) {
      const bool matters = branch.isOfInterest ||
                           llvm::any_of(branch.defines, [&](std::string_view macro) { return wanted.contains(macro); });
      if (matters && !branch.macros.empty() &&
          llvm::none_of(branch.macros, [&](const std::string &each) { return isDerived(macroOf(each)); }))
        found.push_back(branch.macros);
    }
    return found;
  }

private:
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

  bool includesCuda(Tokens operands) const {
    std::string spelled;
    for (const Token &token : operands)
      spelled += token.text;
    const llvm::StringRef name = llvm::StringRef(spelled).trim("<>\"");
    return describeHeader(name).origin == HeaderOrigin::Toolkit ||
           llvm::is_contained(job_.cudaHeaderNames, llvm::sys::path::filename(name));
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

std::vector<MacroSet> findHidingMacros(const std::vector<SkippedBranches> &skipped, const ParseJob &job,
                                       const Files &files, llvm::function_ref<bool(std::string_view)> wasDefined) {
  BranchFinder finder(job, wasDefined);
  for (const SkippedBranches &branches : skipped)
    if (!llvm::is_contained(job.exploredHeaders, branches.group.file))
      finder.read(tokensIn(files, branches.group), branches.text.offset);
  return finder.hidingMacros([&](std::string_view macro) {
    return llvm::any_of(skipped, [&](const SkippedBranches &each) { return defines(files.text(each.text), macro); });
  });
}

} // namespace culift
