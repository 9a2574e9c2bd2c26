#include "source/recover/needed_bodies.h"

#include "source/recover/declaration_reach.h"

#include "source/name_shape.h"
#include "source/recover/stand_ins.h"
#include <clang/Basic/IdentifierTable.h>
#include <llvm/ADT/Sequence.h>

namespace culift {
namespace {

namespace tok = clang::tok;
using Need = Candidate::Need;
using Kind = OutlineEntry::Kind;
using Names = llvm::DenseSet<const clang::IdentifierInfo *>;

/// Equal for a declaration and its definition, unless they spell a type in two ways.
size_t signatureOf(const TokenStream &tokens, const Outline &outline, const OutlineEntry &entry) {
  const bool isInClass = entry.owner >= 0 && !entry.isFriend && !outline[entry.owner].names.empty();
  llvm::hash_code hash = llvm::hash_combine(entry.names.empty() ? nullptr : entry.names.back(),
                                            isInClass ? outline[entry.owner].names.front() : entry.qualifier);
  bool isInDefault = false;
  for (int at = entry.isOperator() ? entry.parameters.first - 1 : entry.parameters.first; at < entry.parameters.last;
       ++at) {
    const clang::Token &token = tokens[at];
    isInDefault = (token.is(tok::equal) && at > entry.parameters.first) || (isInDefault && token.isNot(tok::comma));
    const bool isName = token.is(tok::identifier) &&
                        tokens[at + 1].isOneOf(tok::comma, tok::r_paren, tok::equal, tok::l_square) &&
                        !tokens[at - 1].isOneOf(tok::l_paren, tok::comma, tok::coloncolon, tok::less);
    if (isInDefault)
      at = std::max({at, tokens.partner(at), tokens.closingAngle(at)});
    else if (!isName && !token.isOneOf(tok::kw_const, tok::kw_restrict, tok::kw_void))
      hash = llvm::hash_combine(hash, token.getKind(), token.is(tok::identifier) ? token.getIdentifierInfo() : nullptr);
  }
  return hash;
}

class BodySelector {
public:
  BodySelector(const TokenStream &tokens, const Outline &outline)
      : tokens_(tokens), outline_(outline), isKept_(outline.size()), isFollowed_(outline.size()) {}

  NeededBodies run(const std::vector<Candidate> &candidates, const ParseJob &job) {
    if (std::ranges::count(candidates, Need::Everything, &Candidate::need) > 0)
      return {std::vector(outline_.size(), true)};
    noteDeclarations(job.mayLink);
    for (const Candidate &candidate : candidates)
      noteCandidate(candidate);
    for (const auto &[index, entry] : llvm::enumerate(outline_))
      if (entry.body && runsOnDevice(entry) && callsRuntime(entry))
        keep(index, /*followCallers=*/true);
    // An exchange between lanes is found without its callers, and its fix assumes what they would show.
    followsOperators_ = !wanted_.empty();
    if (mayNeedLockstep(job, tokens_))
      noteVolatileData();
    for (size_t before = 0; std::exchange(before, progress()) != progress();)
      for (const auto &[index, entry] : llvm::enumerate(outline_))
        if (entry.body && !isFollowed_[index] && isInvolved(index))
          keep(index, /*followCallers=*/runsOnDevice(entry) || entry.isTemplated);
    return {std::move(isKept_), progress() > 0 || llvm::is_contained(isFollowed_, true)};
  }

private:
  size_t progress() const { return wanted_.size() + size_t{keepsDeviceCode_}; }

  /// A definition need not repeat the qualifiers of its declaration.
  bool runsOnDevice(const OutlineEntry &entry) const {
    return entry.isDevice || llvm::any_of(entry.names, [&](const auto *name) { return declared_.contains(name); });
  }

  /// Whether a compiler could emit it. Most of a header library is not.
  bool isUsed(size_t index) {
    if (isUsed_.empty()) {
      DeclarationReach reach(tokens_, outline_, [](size_t) { return true; });
      for (const auto &[number, entry] : llvm::enumerate(outline_))
        if (tokens_.isInMainFile(entry.tokens.last) || (entry.owner < 0 && !entry.isInline && !entry.isTemplated &&
                                                        (entry.body || (entry.isDevice && !entry.isExternal))))
          reach.add(number);
      isUsed_ = reach.finish();
    }
    return isUsed_[index];
  }

  /// What is only declared may be defined in another unit, so its users must be found.
  void noteDeclarations(bool mayLink) {
    Names names;
    for (const OutlineEntry &entry : outline_)
      if (entry.isDevice && entry.isExternal)
        names.insert(entry.names.empty() ? nullptr : entry.names.back());
    std::unordered_map<size_t, const OutlineEntry *> defined;
    for (const OutlineEntry &entry : outline_)
      if (entry.body && names.contains(entry.names.empty() ? nullptr : entry.names.back()))
        defined.emplace(signatureOf(tokens_, outline_, entry), &entry);
    for (const auto &[index, entry] : llvm::enumerate(outline_)) {
      if (!entry.isDevice || !entry.isExternal)
        continue;
      const auto definition = defined.find(signatureOf(tokens_, outline_, entry));
      if (definition == defined.end() || !definition->second->isDevice)
        declared_.insert_range(entry.names);
      if (definition != defined.end() || !mayLink)
        continue;
      wanted_.insert_range(entry.names);
      // These are called without their names.
      const bool isImplicit = entry.names.empty() ||
                              (entry.owner >= 0 && llvm::is_contained(outline_[entry.owner].names, entry.names.back()));
      keepsDeviceCode_ |= isImplicit && !entry.isInline && isUsed(index);
    }
  }

  void noteVolatileData() {
    for (int at = 0; at < tokens_.size(); ++at) {
      const bool isData = tokens_[at].is(tok::kw_volatile) && tokens_[at - 1].isNot(tok::kw_asm);
      const int index = isData ? entryAround(outline_, at) : -1;
      if (index < 0)
        continue;
      if (const OutlineEntry &entry = outline_[index]; entry.kind == Kind::Other)
        wanted_.insert_range(entry.names);
      else if (entry.body && runsOnDevice(entry) && !isFollowed_[index])
        keep(index, /*followCallers=*/mayReadAfterWriting(entry.body));
    }
  }

  void keep(size_t index, bool followCallers) {
    isKept_[index] = true;
    if (!followCallers)
      return;
    isFollowed_[index] = true;
    if (!followsUnusedCode_ && !isUsed(index))
      return;
    wanted_.insert_range(outline_[index].names);
    // An operator is called without a name to follow.
    keepsDeviceCode_ |= followsOperators_ && outline_[index].names.empty() && outline_[index].isDevice;
  }

  void noteCandidate(const Candidate &candidate) {
    const int index = entryAround(outline_, candidate.tokens.first);
    if (candidate.need <= Need::Nothing || index < 0 || outline_[index].kind != Kind::Function)
      return;
    const OutlineEntry &entry = outline_[index];
    if (candidate.tokens.last + 1 == entry.parameters.first && isOrdinaryName(candidate.name))
      return;
    if (candidate.need == Need::Callers && !isOwnWord(candidate)) {
      followsUnusedCode_ = true;
      keep(index, /*followCallers=*/true);
    } else if (candidate.need != Need::DeviceCode) {
      // Only a template's callers show which struct a field belongs to.
      keep(index, candidate.kind == Reference::Kind::Field && entry.isTemplated && mayHaveOwner(candidate));
    } else if (runsOnDevice(entry) || isInDeviceLambda(candidate.tokens.first, entry.body)) {
      keepsDeviceCode_ = followsUnusedCode_ = true;
      keep(index, /*followCallers=*/true);
    }
  }

  /// Whether an array may be indexed after one of its elements was written, in a later statement or round.
  bool mayReadAfterWriting(TokenRange body) const {
    Names written, beingWritten;
    bool hasLoop = false;
    for (int at = body.first; at < body.last; ++at) {
      hasLoop |= tokens_[at].isOneOf(tok::kw_for, tok::kw_while, tok::kw_do, tok::kw_goto);
      if (tokens_[at].is(tok::semi))
        written.insert_range(std::exchange(beingWritten, {}));
      if (tokens_[at].isNot(tok::identifier) || tokens_[at + 1].isNot(tok::l_square))
        continue;
      if (hasLoop || written.contains(tokens_[at].getIdentifierInfo()))
        return true;
      if (!tokens_[tokens_.partner(at + 1) + 1].isOneOf(tok::semi, tok::r_paren, tok::comma))
        beingWritten.insert(tokens_[at].getIdentifierInfo());
    }
    return false;
  }

  bool isInDeviceLambda(int token, TokenRange body) const {
    for (int at = body.first; at < token; ++at)
      if (qualifierAt(tokens_, at) == "device") {
        while (at < token && tokens_[at].isNot(tok::l_brace))
          at = std::max(at, tokens_.partner(at)) + 1;
        if (tokens_.partner(at) > token)
          return true;
      }
    return false;
  }

  bool mayHaveOwner(const Candidate &field) {
    const auto [answer, isNew] = hasOwner_.try_emplace(field.name, isTupleMember(field));
    for (const llvm::StringRef owner : isNew ? ownersOfField(field.name) : llvm::ArrayRef<llvm::StringRef>())
      answer->second |= llvm::any_of(llvm::seq(0, tokens_.size()), [&](int at) { return tokens_.word(at) == owner; });
    return answer->second;
  }

  /// Whether it is an everyday word, such as `all`, that the project has a function of.
  bool isOwnWord(const Candidate &candidate) const {
    const clang::IdentifierInfo *word = tokens_[candidate.tokens.last].getIdentifierInfo();
    return isOrdinaryName(candidate.name) && llvm::any_of(outline_, [&](const OutlineEntry &entry) {
             return entry.kind == Kind::Function && llvm::is_contained(entry.names, word);
           });
  }

  bool callsRuntime(const OutlineEntry &entry) const {
    TokenRange configuration;
    return llvm::any_of(llvm::seq(entry.tokens.first, entry.tokens.last), [&](int at) {
      return tokens_[at].is(tok::identifier) ? isRuntimeCall(tokens_, at) : tokens_.launchEnd(at, configuration) >= 0;
    });
  }

  bool isInvolved(size_t index) {
    const OutlineEntry &entry = outline_[index];
    if (!followsUnusedCode_ && !isUsed(index))
      return false;
    if (keepsDeviceCode_ && runsOnDevice(entry))
      return true;
    // Its own name counts only in its body, as an overload or a recursion.
    return llvm::any_of(llvm::seq(entry.tokens.first, entry.tokens.last), [&](int at) {
      const clang::Token &token = tokens_[at];
      return token.is(tok::identifier) && wanted_.contains(token.getIdentifierInfo()) &&
             (at > entry.body.first || !llvm::is_contained(entry.names, token.getIdentifierInfo()));
    });
  }

  const TokenStream &tokens_;
  const Outline &outline_;
  std::vector<bool> isKept_, isFollowed_, isUsed_;
  Names declared_, wanted_;
  llvm::StringMap<bool> hasOwner_;
  bool keepsDeviceCode_ = false;
  bool followsOperators_ = true;
  /// A fix in a header library must suit the callers that this unit does not use, too.
  bool followsUnusedCode_ = false;
};

} // namespace

NeededBodies findNeededBodies(const TokenStream &tokens, const Outline &outline,
                              const std::vector<Candidate> &candidates, const ParseJob &job) {
  return BodySelector(tokens, outline).run(candidates, job);
}

} // namespace culift
