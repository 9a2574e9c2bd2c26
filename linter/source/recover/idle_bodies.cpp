#include "source/recover/idle_bodies.h"

#include "source/recover/declaration_outline.h"

#include <clang/Basic/IdentifierTable.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/Sequence.h>

namespace culift {
namespace {

namespace tok = clang::tok;
using Need = Candidate::Need;

/// A long one is a table of tuning parameters, whose values no rule asks for.
bool mayGiveConstant(const OutlineEntry &entry) {
  constexpr int kLongestBody = 200;
  return entry.isEvaluable && entry.body.last - entry.body.first <= kLongestBody;
}

class BodySelector {
public:
  BodySelector(const TokenStream &tokens, bool keepsDeviceCode)
      : tokens_(tokens), outline_(outlineOf(tokens)), kept_(outline_.size()), keepsDeviceCode_(keepsDeviceCode) {}

  std::vector<TokenRange> run(const std::vector<Candidate> &candidates) {
    noteDeclarations();
    for (const Candidate &candidate : candidates)
      noteCandidate(candidate);
    for (size_t before = SIZE_MAX; before != wanted_.size() + size_t{keepsDeviceCode_};) {
      before = wanted_.size() + size_t{keepsDeviceCode_};
      for (size_t index = 0; index < outline_.size(); ++index)
        if (outline_[index].body && !followed_.contains(index) && isInvolved(outline_[index]))
          keep(index, /*followCallers=*/runsOnDevice(outline_[index]) || outline_[index].isTemplated);
    }
    std::vector<TokenRange> idle;
    for (const auto &[index, entry] : llvm::enumerate(outline_))
      if (const TokenRange inside{entry.body.first + 1, entry.body.last - 1};
          entry.body && inside && !keepsAll_ && !kept_[index] && !mayGiveConstant(entry))
        idle.push_back(inside);
    return idle;
  }

private:
  /// A definition need not repeat the qualifiers of its declaration.
  bool runsOnDevice(const OutlineEntry &entry) const {
    return entry.isDevice || llvm::any_of(entry.names, [&](const auto *name) { return declared_.contains(name); });
  }

  /// What is only declared may be defined in another unit, so its users must be found.
  void noteDeclarations() {
    llvm::DenseSet<const clang::IdentifierInfo *> defined;
    for (const OutlineEntry &entry : outline_)
      if (entry.body)
        defined.insert_range(entry.names);
    for (const OutlineEntry &entry : outline_) {
      if (entry.body)
        continue;
      declared_.insert_range(entry.names);
      keepsDeviceCode_ |= !entry.isKernel && (entry.names.empty() || !defined.contains(entry.names.back()));
    }
    wanted_ = declared_;
  }

  void keep(size_t index, bool followCallers) {
    kept_[index] = true;
    if (!followCallers)
      return;
    followed_.insert(index);
    wanted_.insert_range(outline_[index].names);
    // An operator is called without a name to follow.
    keepsDeviceCode_ |= outline_[index].names.empty();
  }

  void noteCandidate(const Candidate &candidate) {
    keepsAll_ |= candidate.need == Need::Everything;
    const auto entry = std::ranges::lower_bound(outline_, candidate.tokens.first, {},
                                                [](const OutlineEntry &each) { return each.tokens.last; });
    if (candidate.need == Need::Nothing || entry == outline_.end() || !entry->tokens.contains(candidate.tokens.first))
      return;
    if (candidate.need == Need::DeviceCode) {
      if (runsOnDevice(*entry) || mentions(entry->body, [](llvm::StringRef word) { return word == "annotate"; })) {
        keepsDeviceCode_ = true;
        keep(entry - outline_.begin(), /*followCallers=*/true);
      }
      return;
    }
    // Only a template's callers show which struct a field belongs to.
    keep(entry - outline_.begin(),
         candidate.need == Need::Callers || (candidate.kind == Reference::Kind::Field && entry->isTemplated));
  }

  bool mentions(TokenRange body, llvm::function_ref<bool(llvm::StringRef)> matches) const {
    return body && llvm::any_of(llvm::seq(body.first, body.last), [&](int at) { return matches(tokens_.word(at)); });
  }

  bool isInvolved(const OutlineEntry &entry) const {
    const bool onDevice = runsOnDevice(entry);
    if (onDevice && keepsDeviceCode_)
      return true;
    if (!onDevice && wanted_.empty())
      return false;
    for (int at = entry.tokens.first; at < entry.tokens.last; ++at) {
      const clang::Token &token = tokens_[at];
      if (token.is(tok::identifier) && wanted_.contains(token.getIdentifierInfo()) &&
          !llvm::is_contained(entry.names, token.getIdentifierInfo()))
        return true;
      if (TokenRange configuration;
          onDevice && (isRuntimeCall(tokens_, at) || tokens_.launchEnd(at, configuration) >= 0))
        return true;
    }
    // An overload, or a recursion, has the function's own name.
    return llvm::any_of(entry.names, [&](const clang::IdentifierInfo *name) {
      return wanted_.contains(name) &&
             mentions(entry.body, [&](llvm::StringRef word) { return word == name->getName(); });
    });
  }

  const TokenStream &tokens_;
  std::vector<OutlineEntry> outline_;
  std::vector<bool> kept_;
  llvm::DenseSet<size_t> followed_;
  llvm::DenseSet<const clang::IdentifierInfo *> declared_, wanted_;
  bool keepsDeviceCode_;
  bool keepsAll_ = false;
};

/// Lookup tables of thousands of numbers can outweigh all the code of a unit. The first number is enough.
void addNumberTables(const TokenStream &tokens, TokenRange within, std::vector<TokenRange> &idle) {
  constexpr int kShortestTable = 256;
  for (int at = within.first; at <= within.last; ++at) {
    const int close = tokens.partner(at);
    if (tokens[at].is(tok::l_brace) && close - at > kShortestTable && tokens[at + 1].is(tok::numeric_constant) &&
        llvm::all_of(llvm::seq(at + 1, close),
                     [&](int each) { return tokens[each].isOneOf(tok::numeric_constant, tok::comma, tok::minus); }))
      idle.push_back({at + 2, close - 1});
  }
}

} // namespace

std::vector<TokenRange> findIdleBodies(const TokenStream &tokens, const std::vector<Candidate> &candidates,
                                       bool keepsDeviceCode) {
  std::vector<TokenRange> idle = BodySelector(tokens, keepsDeviceCode).run(candidates);
  const size_t bodies = idle.size();
  for (size_t gap = 0; gap <= bodies; ++gap)
    addNumberTables(
        tokens, {gap == 0 ? 0 : idle[gap - 1].last + 1, gap == bodies ? tokens.size() - 1 : idle[gap].first - 1}, idle);
  std::ranges::inplace_merge(idle, idle.begin() + bodies, {}, &TokenRange::first);
  return idle;
}

} // namespace culift
