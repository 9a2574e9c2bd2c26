#include "knowledge/build_changes.h"
#include "rules/analysis/file_outline.h"
#include "rules/analysis/token_brackets.h"
#include "rules/analysis/unit_headers.h"
#include "rules/rule.h"

#include <map>
#include <set>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace culift::rules {
namespace {

using Names = std::set<std::string_view>;

/// "pair.get<0>()".
struct MemberCall {
  Span name, whole, index;
  std::string object;
};

/// Thrust's headers are not parsed, so the written declarations must show which variables are tuples.
class TupleReader {
public:
  TupleReader(const Files &files, Path file, Names &aliases)
      : tokens_(tokensIn(files, Span::whole(file))), aliases_(aliases) {}

  std::vector<MemberCall> run() && {
    for (size_t at = 0; at < tokens_.size(); ++at) {
      followScopes(text(at));
      if (const std::optional<size_t> end = pastTupleType(at))
        declare(at, *end);
      else if (tuples_.contains(text(at)) && !isMemberOrQualified(at))
        readUse(at);
    }
    return std::move(calls_);
  }

private:
  /// Empty before the first token and past the last.
  std::string_view text(size_t at) const { return at < tokens_.size() ? tokens_[at].text : ""; }
  bool isWord(size_t at) const { return at < tokens_.size() && tokens_[at].kind == Token::Kind::Word; }
  bool isMemberOrQualified(size_t at) const { return llvm::is_contained({".", "->", "::"}, text(at - 1)); }

  /// A parameter belongs to the body that follows its list, and is gone if none does.
  void followScopes(std::string_view token) {
    depth_ += token == "{" || token == "(" ? 1 : token == "}" || token == ")" ? -1 : 0;
    if (token == "}" || token == ";")
      std::erase_if(tuples_, [&](const auto &each) { return each.second.depth > depth_; });
  }

  std::optional<size_t> pastTupleType(size_t at) const {
    if (aliases_.contains(text(at)) && !isMemberOrQualified(at))
      return at + 1;
    if (text(at) == "auto" && text(at + 2) == "=" && text(at + 3) == "thrust" && text(at + 5) == "make_tuple")
      return at + 1;
    const bool isSpelled = text(at) == "thrust" && text(at + 2) == "tuple" && text(at + 3) == "<";
    const std::optional<size_t> close = isSpelled ? closingBracket(tokens_, at + 3) : std::nullopt;
    return close ? std::optional(*close + 1) : std::nullopt;
  }

  void declare(size_t type, size_t name) {
    // A template's parameter, or another type, takes over the name of an alias.
    if (llvm::is_contained({"typename", "class", "struct"}, text(type - 1)) && text(type) != "thrust")
      aliases_.erase(text(type));
    if (text(type - 1) == "=" && text(type - 3) == "using" && text(name) == ";")
      aliases_.insert(text(type - 2));
    while (llvm::is_contained({"const", "&", "&&", "*"}, text(name)))
      ++name;
    if (text(type - 1) == "typedef" && text(name + 1) == ";")
      aliases_.insert(text(name));
    else if (isWord(name))
      tuples_[text(name)] = {name, depth_};
  }

  bool isBeingDeclared(size_t name) const {
    const size_t type = text(name - 1) == "&" || text(name - 1) == "*" ? name - 2 : name - 1;
    return (isWord(type) && text(type) != "return" && text(type) != "else") || text(type) == ">" || text(type) == ">>";
  }

  void readUse(size_t object) {
    if (text(object + 1) != "." && text(object + 1) != "->") {
      if (tuples_.at(text(object)).token != object && isBeingDeclared(object))
        tuples_.erase(text(object));
      return;
    }
    const size_t name = text(object + 2) == "template" ? object + 3 : object + 2;
    const std::optional<size_t> close =
        text(name) == "get" && text(name + 1) == "<" ? closingBracket(tokens_, name + 1) : std::nullopt;
    if (close && text(*close + 1) == "(" && text(*close + 2) == ")")
      calls_.push_back({.name = tokens_[name].span,
                        .whole = tokens_[object].span.through(tokens_[*close + 2].span),
                        .index = tokens_[name + 1].span.through(tokens_[*close].span),
                        .object = fmt::format("{}{}", text(object + 1) == "->" ? "*" : "", text(object))});
  }

  struct Declaration {
    size_t token = 0;
    int depth = 0;
  };

  std::vector<Token> tokens_;
  Names &aliases_;
  std::map<std::string_view, Declaration> tuples_;
  int depth_ = 0;
  std::vector<MemberCall> calls_;
};

/// Under nothing but include guards.
bool isUnconditional(const Branches &branches, llvm::StringRef fileText) {
  return llvm::all_of(branches, [&](llvm::StringRef branch) {
    return branch.consume_front("#ifndef ") && fileText.contains("#define " + branch.str());
  });
}

void checkUnit(const Project &project, const Unit &unit, Version since, std::vector<Finding> &findings) {
  Names aliases;
  // Headers go first, for the aliases that they declare.
  std::vector<Path> files = filesOf(unit);
  std::ranges::stable_partition(files, [&](Path file) { return file != unit.file; });
  for (const Path file : files) {
    const llvm::StringRef text = project.files.text(file);
    if (!text.contains("thrust::tuple") && !text.contains("get<") && !text.contains("get <"))
      continue;
    const std::vector<MemberCall> calls = TupleReader(project.files, file, aliases).run();
    const FileOutline outline = calls.empty() ? FileOutline() : outlineOf(project.files, file);
    for (const MemberCall &call : calls) {
      const Branches branches = outline.branchesAt(call.name.offset);
      if (llvm::is_contained(branches, "#if 0"))
        continue;
      const std::string replacement = fmt::format("thrust::get{}({})", project.files.text(call.index), call.object);
      Finding finding{.severity = isUnconditional(branches, text) ? Severity::Error : Severity::Warning,
                      .span = call.name,
                      .subject = "thrust::tuple::get",
                      .message = fmt::format("the member 'get' of thrust::tuple was removed in CUDA {}; write {}",
                                             since.str(), replacement),
                      .since = since,
                      .fix = Fix{Safety::Safe, "write " + replacement, {{call.whole, replacement}}}};
      findings.push_back(finding.under(unit.condition));
    }
  }
}

std::vector<Finding> check(const Project &project) {
  const Version since = releaseThatBrought("thrust-standard-tuple");
  const auto isThrust = [](const Include &each) { return each.name.starts_with("thrust/") && each.resolved.empty(); };
  std::vector<Finding> findings;
  for (const Unit &unit : project.sources.units)
    if (since <= project.settings.to && llvm::any_of(unit.includes, isThrust))
      checkUnit(project, unit, since, findings);
  return findings;
}

} // namespace

Rule tupleMemberGet() {
  return {{.name = "tuple-member-get",
           .summary = "The code calls `get` as a member of a `thrust::tuple`, which no longer has one.",
           .why = "Since CUDA 12.4 Thrust's tuple is that of libcu++, which follows the standard and has no members. "
                  "The fix calls the free function `thrust::get`, which every toolkit has.\n\n"
                  "A variable is reported if its declaration, or the alias in it, spells out `thrust::tuple`. One "
                  "whose type is a template's parameter is not. Under an `#if` the finding is a warning.",
           .language = "cuda",
           .before = "thrust::tuple<int, float> entry(1, 2);\nint key = entry.get<0>();\n",
           .after = "thrust::tuple<int, float> entry(1, 2);\nint key = thrust::get<0>(entry);\n"},
          check};
}

} // namespace culift::rules
