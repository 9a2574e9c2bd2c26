#include "source/preprocess/candidates.h"

#include "knowledge/api.h"
#include "knowledge/releases.h"
#include "knowledge/watched_names.h"
#include "source/name_shape.h"
#include "source/recover/stand_ins.h"

#include <clang/Basic/IdentifierTable.h>
#include <llvm/ADT/STLExtras.h>

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/ADT/StringSwitch.h>

namespace culift {
namespace {

namespace tok = clang::tok;

using Need = Candidate::Need;

Need lookUpNeed(std::string_view name) {
  const std::optional<Api> api = findApi(name);
  const std::vector<Row> others = findRows("watched", name);
  const std::string_view rule = api ? successorOf(*api).rule : others.empty() ? "" : others[0]["rule"];
  // Vector libraries spell these in thousands of functions.
  if (api && successorOf(*api).fix == Successor::Fix::Retype)
    return Need::Word;
  for (const Row &row : findRows("parse-needs", rule))
    if (row["names"] == "all" || (api && (row["names"] == "api" || api->kind == Api::Kind::Type)))
      return llvm::StringSwitch<Need>(row["need"])
          .Case("word", Need::Word)
          .Case("callers", Need::Callers)
          .Case("device-code", Need::DeviceCode)
          .Case("everything", Need::Everything)
          .Default(Need::Nothing);
  const bool isOnlyForIncludes =
      !api && others.empty() && findRows("signatures", name).empty() && findRows("behaviour-changes", name).empty();
  return isOnlyForIncludes ? Need::Nothing : Need::Function;
}

Need needOf(std::string_view name) {
  thread_local llvm::StringMap<Need> known;
  const auto [entry, added] = known.try_emplace(name);
  if (added)
    entry->second = lookUpNeed(name);
  return entry->second;
}

class CandidateFinder {
public:
  CandidateFinder(const TokenStream &tokens, bool isCuda) : tokens_(tokens), isCuda_(isCuda) {}

  std::vector<Candidate> run() {
    for (int at = 0; at < tokens_.size(); ++at) {
      const clang::Token &token = tokens_[at];
      if (token.is(tok::identifier))
        at = readName(at);
      else if (token.is(tok::l_brace))
        scopeEnds_.push_back(endOfScope(at));
      else if (token.is(tok::r_brace) && !scopeEnds_.empty())
        scopeEnds_.pop_back();
      else if (token.is(tok::kw_namespace))
        at = readNamespace(at);
      else if (token.is(tok::kw_asm) && isCuda_)
        readAssembly(at);
    }
    for (Candidate &candidate : found_)
      if (candidate.kind == Reference::Kind::Name)
        candidate.need = needOf(candidate.name);
    // Without its arguments the word is a variable's name.
    std::erase_if(found_, [&](const Candidate &each) {
      return (each.name == "texture" || each.name == "surface") && tokens_.closingAngle(each.tokens.last + 1) < 0;
    });
    return std::move(found_);
  }

private:
  /// A using-directive (without `name`), using-declaration or namespace alias.
  struct Shorthand {
    llvm::StringRef name;
    std::string meaning;
    int end = 0;
  };

  /// What an unnamed namespace or an `extern "C"` block brings in stays visible behind it.
  int endOfScope(int brace) const {
    if (tokens_[brace - 1].is(tok::kw_namespace) || tokens_[brace - 2].is(tok::kw_extern))
      return endOfCurrentScope();
    return tokens_.partner(brace) < 0 ? tokens_.size() : tokens_.partner(brace);
  }

  int endOfCurrentScope() const { return scopeEnds_.empty() ? tokens_.size() : scopeEnds_.back(); }

  void readAssembly(int keyword) {
    int at = keyword + 1;
    while (tokens_[at].isOneOf(tok::kw_volatile, tok::kw_inline, tok::kw_goto, tok::l_paren))
      ++at;
    std::string text;
    for (; tokens_[at].is(tok::string_literal); ++at)
      text += llvm::StringRef(tokens_.spelling({at, at})).trim('"');
    if (hasLimitedInstruction(text))
      found_.push_back({Reference::Kind::Assembly, "asm", {keyword, keyword}, false, Need::Callers});
  }

  int chainEnd(int first) const {
    int last = first;
    while (tokens_[last + 1].is(tok::coloncolon) && tokens_[last + 2].is(tok::identifier))
      last += 2;
    return last;
  }

  const Shorthand *shorthandFor(int index) const {
    for (const Shorthand &each : llvm::reverse(shorthands_))
      if (index < each.end && each.name == tokens_.word(index))
        return &each;
    return nullptr;
  }

  std::string meaningOf(TokenRange chain) const {
    const Shorthand *shorthand = shorthandFor(chain.first);
    std::string name = shorthand ? shorthand->meaning : tokens_.word(chain.first).str();
    for (int at = chain.first + 2; at <= chain.last; at += 2)
      name += "::" + tokens_.word(at).str();
    return name;
  }

  void addShorthand(llvm::StringRef name, TokenRange chain) {
    shorthands_.push_back({name, meaningOf(chain), endOfCurrentScope()});
  }

  int readNamespace(int at) {
    const bool isAlias = tokens_[at + 2].is(tok::equal);
    int first = at + (isAlias ? 3 : 1);
    first += tokens_[first].is(tok::coloncolon) ? 1 : 0;
    if (tokens_[first].isNot(tok::identifier))
      return at;
    const TokenRange chain{first, chainEnd(first)};
    const bool isDirective = tokens_[at - 1].is(tok::kw_using);
    if (isDirective && endOfCurrentScope() == tokens_.size() && isWatchedWord(meaningOf(chain)))
      found_.push_back({Reference::Kind::Using, meaningOf(chain), chain, false, Need::Nothing});
    if (isAlias || isDirective)
      addShorthand(isAlias ? tokens_.word(at + 1) : "", chain);
    return chain.last;
  }

  bool isWatched(int index) {
    const auto [entry, added] = watched_.try_emplace(tokens_[index].getIdentifierInfo());
    if (added)
      entry->second = isWatchedWord(tokens_.word(index));
    return entry->second;
  }

  /// As in `entry.get<0>()`, after some name of Thrust's.
  bool callsTupleMember(int name) const {
    if (tokens_.word(name) != "get" || !tokens_.isMemberAccess(tokens_.beforeMemberName(name)))
      return false;
    const int close = tokens_.closingAngle(name + 1);
    const bool takesNumber =
        tokens_[name + 2].isOneOf(tok::numeric_constant, tok::identifier) && tokens_.word(name + 2) != "std";
    return close >= 0 && takesNumber && tokens_.partner(close + 1) == close + 2 &&
           llvm::any_of(found_, [](const Candidate &each) { return each.name.starts_with("thrust"); });
  }

  int readName(int first) {
    const TokenRange chain{first, chainEnd(first)};
    if (callsTupleMember(first)) {
      found_.push_back({Reference::Kind::Field, "get", chain});
      return chain.last;
    }
    bool anyWatched = false;
    for (int at = first; at <= chain.last; at += 2)
      anyWatched |= isWatched(at);
    if (!anyWatched && (shorthands_.empty() || !shorthandFor(first)))
      return chain.last;
    const bool followsType = tokens_[first - 1].is(tok::coloncolon) &&
                             tokens_[first - 2].isOneOf(tok::greater, tok::greatergreater) &&
                             !isTelltaleWord(tokens_.word(first));
    if (tokens_.isMemberAccess(first - 1) || tokens_[first - 1].is(tok::kw_template)) {
      if (first == chain.last && tokens_[first + 1].isNot(tok::l_paren) && isWatchedField(tokens_.word(first)))
        found_.push_back({Reference::Kind::Field, tokens_.word(first).str(), chain});
    } else if (!followsType && !addLongestWatched(chain) && !addThroughDirectives(chain)) {
      addBareMember(chain);
    }
    if (tokens_[first - 1].is(tok::kw_using) && chain.last > first)
      addShorthand(tokens_.word(chain.last), chain);
    return chain.last;
  }

  bool addLongestWatched(TokenRange chain) {
    for (; chain.last >= chain.first; chain.last -= 2) {
      if (std::string name = meaningOf(chain); isWatchedName(name)) {
        found_.push_back({Reference::Kind::Name, std::move(name), chain});
        return true;
      }
    }
    return false;
  }

  bool addThroughDirectives(TokenRange chain) {
    const auto isOpen = [&](const Shorthand &each) { return each.name.empty() && chain.first < each.end; };
    const std::string written = meaningOf(chain);
    for (const Shorthand &directive : llvm::make_filter_range(shorthands_, isOpen)) {
      if (std::string name = directive.meaning + "::" + written; isWatched(chain.first) && isWatchedName(name)) {
        // Such a name may just as well be the standard library's, or one of the global max and min.
        const bool hasRival =
            isOrdinaryName(written) && (written.size() <= 3 || llvm::count_if(shorthands_, isOpen) > 1);
        if (written.size() > 3 || !hasRival)
          found_.push_back({Reference::Kind::Name, std::move(name), chain, hasRival});
        return true;
      }
    }
    return false;
  }

  /// An enumerator behind its enum's name, or a field in a method of a derived struct or in offsetof.
  void addBareMember(TokenRange chain) {
    const llvm::StringRef last = tokens_.word(chain.last);
    if (chain.first == chain.last && tokens_[chain.last + 1].isNot(tok::l_paren) && !isOrdinaryName(last) &&
        isWatchedField(last))
      found_.push_back({Reference::Kind::Field, last.str(), chain});
    else if (chain.last > chain.first && tokens_.word(chain.first).starts_with_insensitive("cu") &&
             !isOrdinaryName(last) && isWatchedName(last))
      found_.push_back({Reference::Kind::Name, last.str(), chain});
  }

  const TokenStream &tokens_;
  bool isCuda_;
  llvm::DenseMap<const clang::IdentifierInfo *, bool> watched_;
  std::vector<int> scopeEnds_;
  std::vector<Shorthand> shorthands_;
  std::vector<Candidate> found_;
};

} // namespace

bool hasOperatorsInToolkit(llvm::StringRef type) {
  static const llvm::StringSet<> types = [] {
    llvm::StringSet<> found;
    for (const Row &row : readTable("provided"))
      if (row["names"].starts_with("operator"))
        for (const llvm::StringRef each : row.list("parameters"))
          found.insert(each.ltrim('_'));
    return found;
  }();
  // The toolkit has each of them without its underscores too.
  return !type.empty() && types.contains(type.ltrim('_'));
}

bool mayNeedLockstep(const ParseJob &job, const TokenStream &tokens) {
  return job.formerArchitecture && job.formerArchitecture < kFirstWithoutLockstep &&
         llvm::any_of(
             llvm::seq(0, tokens.size()),
             [&](int at) { return tokens[at].is(tok::kw_volatile) && tokens[at - 1].isNot(tok::kw_asm); });
}

std::vector<Candidate> findCandidates(const TokenStream &tokens, bool isCuda) {
  return CandidateFinder(tokens, isCuda).run();
}

} // namespace culift
