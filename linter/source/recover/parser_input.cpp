#include "source/recover/parser_input.h"

#include "source/recover/stand_ins.h"

#include <clang/Lex/Preprocessor.h>

namespace culift {
namespace {

namespace tok = clang::tok;

/// How an identifier is used, anywhere in the unit.
struct Usage {
  bool isDeclaredScope = false; ///< As a namespace, class, enum, alias or template parameter.
  bool isAliasedLate =
      false; ///< It is used before its only declarations, which are aliases and so may repeat a header's.
  bool isDeclaredTemplate = false;
  bool standsAlone = false; ///< Neither called nor given template arguments, as a variable would.
  bool namesForeignType = false;
};

class InputMaker {
public:
  InputMaker(TokenStream &tokens, Language language, clang::Preprocessor &preprocessor)
      : tokens_(tokens), language_(language), preprocessor_(preprocessor) {}

  std::vector<clang::Token> run(const std::vector<Candidate> &candidates) {
    for (const Candidate &member : llvm::make_filter_range(candidates, isTupleMember))
      tupleMembers_.insert(member.tokens.last);
    for (const TokenRange range : tokens_.kept())
      surveyNames(range);
    // A project that has its own copy of Thrust is parsed against that.
    appendStandIns(!tupleMembers_.empty() && !usages_.lookup(preprocessor_.getIdentifierInfo("tuple")).isDeclaredScope);
    appendMadeUp(tok::semi, 0);
    for (const TokenRange range : tokens_.kept())
      append(range);
    // The parser looks ahead, and nothing may be asked of the exhausted preprocessor.
    constexpr int kEndTokens = 64;
    clang::Token end = tokens_[-1];
    end.setLocation(
        preprocessor_.getSourceManager().getLocForEndOfFile(preprocessor_.getSourceManager().getMainFileID()));
    input_.insert(input_.end(), kEndTokens, end);
    return std::move(input_);
  }

private:
  Usage &usageAt(int index) { return usages_[tokens_[index].getIdentifierInfo()]; }

  int statementEnd(int at) const {
    while (!tokens_[at].isOneOf(tok::semi, tok::r_brace, tok::eof))
      at = std::max(at, tokens_.partner(at)) + 1;
    return at;
  }

  /// The name that the typedef or alias declaration at `at` declares, or -1.
  int aliasAt(int at) const {
    const int name = tokens_[at].is(tok::kw_typedef)                                   ? statementEnd(at) - 1
                     : tokens_[at].is(tok::kw_using) && tokens_[at + 2].is(tok::equal) ? at + 1
                                                                                       : -1;
    return tokens_[name].is(tok::identifier) ? name : -1;
  }

  bool declaresScope(int at) const {
    int before = at - 1;
    while (tokens_[before].is(tok::r_paren) &&
           tokens_[tokens_.partner(before) - 1].isOneOf(tok::kw___attribute, tok::kw_alignas, tok::kw___declspec))
      before = tokens_.partner(before) - 2;
    while (tokens_[before].is(tok::coloncolon) && tokens_[before - 1].is(tok::identifier))
      before -= 2;
    const clang::Token &next = tokens_[at + 1];
    if (tokens_[before].is(tok::kw_namespace))
      return tokens_[before - 1].isNot(tok::kw_using) && next.isOneOf(tok::l_brace, tok::coloncolon);
    if (tokens_[before].isOneOf(tok::kw_typename, tok::kw_class, tok::ellipsis) && before == at - 1 &&
        next.isOneOf(tok::comma, tok::greater, tok::equal))
      return true;
    // An export macro may stand between the keyword and the name.
    before -= tokens_[before].is(tok::identifier) && next.isOneOf(tok::l_brace, tok::colon) ? 1 : 0;
    return tokens_[before].isOneOf(tok::kw_class, tok::kw_struct, tok::kw_union, tok::kw_enum) &&
           (next.isOneOf(tok::l_brace, tok::colon) || tokens_.word(at + 1) == "final");
  }

  void surveyTemplate(int headerEnd) {
    for (int at = headerEnd + 1; at > 0 && !tokens_[at].isOneOf(tok::l_brace, tok::semi, tok::equal, tok::eof);
         at = std::max(at, tokens_.partner(at)) + 1)
      if (tokens_[at].is(tok::identifier) && tokens_[at + 1].is(tok::l_paren))
        usageAt(at).isDeclaredTemplate = true;
  }

  void surveyNames(TokenRange range) {
    for (int at = range.first; at <= range.last; ++at) {
      if (const int alias = aliasAt(at); alias >= 0) {
        const bool wasUsed = usages_.contains(tokens_[alias].getIdentifierInfo());
        Usage &usage = usageAt(alias);
        usage.isAliasedLate |= wasUsed && !usage.isDeclaredScope;
        usage.isDeclaredScope = true;
      }
      if (tokens_[at].is(tok::kw_template))
        surveyTemplate(tokens_.closingAngle(at + 1));
      if (tokens_[at].isNot(tok::identifier))
        continue;
      Usage &usage = usageAt(at);
      if (declaresScope(at)) {
        usage.isDeclaredScope = true;
        usage.isAliasedLate = false;
      }
      usage.standsAlone |= !tokens_[at + 1].isOneOf(tok::less, tok::l_paren);
    }
  }

  void appendStandIns(bool withThrust) {
    standIns_ = chooseStandIns(language_, withThrust, [&](llvm::StringRef word) {
      const auto known = preprocessor_.getIdentifierTable().find(word);
      if (known == preprocessor_.getIdentifierTable().end() || !usages_.contains(known->second))
        return word == kLaunchMarker;
      const Usage usage = usages_.lookup(known->second);
      // These two are everyday names for variables.
      return (!usage.isDeclaredScope || usage.isAliasedLate) &&
             ((word != "texture" && word != "surface") || !usage.standsAlone || language_ == Language::Cuda);
    });
    clang::SourceManager &sources = preprocessor_.getSourceManager();
    const clang::FileID file = sources.createFileID(llvm::MemoryBuffer::getMemBufferCopy(standIns_.text));
    clang::Lexer lexer(file, sources.getBufferOrFake(file), sources, preprocessor_.getLangOpts());
    clang::Token token;
    for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
      if (token.is(tok::raw_identifier))
        preprocessor_.LookUpIdentifierInfo(token);
      input_.push_back(token);
    }
  }

  bool isStandIn(llvm::StringRef space, llvm::StringRef word) const {
    return standIns_.names.contains((space + "::" + word).str());
  }

  bool isForeign(int at) {
    const llvm::StringRef word = tokens_.word(at);
    if (tokens_[at + 1].is(tok::less))
      return usageAt(at).namesForeignType ||
             (!usageAt(at).standsAlone && !usageAt(at).isDeclaredTemplate && !standIns_.names.contains(word) &&
              !isStandIn("std", word) && !isStandIn("thrust", word) && tokens_.closingAngle(at + 1) >= 0);
    const bool isInner = tokens_[at - 1].is(tok::coloncolon) &&
                         tokens_[at - 2].isOneOf(tok::identifier, tok::greater, tok::greatergreater);
    if (tokens_[at + 1].isNot(tok::coloncolon) || isInner)
      return false;
    if (isStandIn(word, tokens_.word(at + 2)))
      return false;
    if (word == "std")
      return true;
    return usageAt(at).namesForeignType || (!usageAt(at).isDeclaredScope && !standIns_.names.contains(word));
  }

  int foreignNameEnd(int at) {
    for (;;) {
      if (const int close = tokens_.closingAngle(at + 1); close >= 0 && opensTemplate(at, close))
        at = close;
      const int next = at + (tokens_[at + 2].isOneOf(tok::kw_template, tok::tilde) ? 3 : 2);
      if (tokens_[at + 1].isNot(tok::coloncolon) || tokens_[next].isNot(tok::identifier))
        return at;
      at = next;
    }
  }

  /// In `std::is_x<T>::value < a && b > c` only the first pair are brackets.
  bool opensTemplate(int name, int close) const {
    return tokens_.word(name) != "value" && !tokens_[close + 1].isLiteral();
  }

  /// The closing `>>` of a merged name may also close templates around it.
  void appendLeftoverAngles(TokenRange merged) {
    int depth = 0;
    for (int at = merged.first; at <= merged.last; at = std::max(at, tokens_.partner(at)) + 1)
      depth += tokens_.angleStep(at);
    for (; depth < 0; ++depth)
      appendMadeUp(tok::greater, merged.last);
  }

  void appendMadeUp(tok::TokenKind kind, int place, llvm::StringRef name = "") {
    clang::Token &token = input_.emplace_back();
    token.startToken();
    token.setKind(kind);
    token.setLocation(tokens_[place].getLocation());
    token.setLength(kind == tok::identifier ? tokens_[place].getLength() : 1);
    if (!name.empty())
      token.setIdentifierInfo(preprocessor_.getIdentifierInfo(name));
  }

  int appendForeign(int first) {
    const TokenRange merged{first, foreignNameEnd(first)};
    if (merged.last > first && tokens_[first - 1].is(tok::coloncolon) && tokens_[first - 2].isNot(tok::identifier) &&
        tokens_[first + 1].is(tok::coloncolon))
      input_.pop_back();
    if (input_.back().is(tok::kw_using)) {
      input_.pop_back();
      return statementEnd(first) - 1;
    }
    if (input_.back().isOneOf(tok::kw_typename, tok::kw_template))
      input_.pop_back();
    // Members of an alias of a foreign type are as unknown as the type's own.
    if (const int alias = aliasAt(statementStart_); alias >= 0)
      usageAt(alias).namesForeignType = true;
    tokens_.noteMerged(merged);
    const std::string name = tokens_.spelling(merged);
    appendMadeUp(tok::identifier, first, standIns_.names.contains(name) ? tokens_.word(merged.last) : name);
    appendLeftoverAngles(merged);
    return merged.last;
  }

  void appendLaunch(int chevrons, TokenRange configuration, int end) {
    append({tokens_.partner(end), end});
    appendMadeUp(tok::comma, chevrons);
    appendMadeUp(tok::identifier, chevrons, kLaunchMarker);
    appendMadeUp(tok::l_paren, chevrons);
    append(configuration);
    appendMadeUp(tok::r_paren, end);
  }

  /// In `struct timeval now;` the keyword would declare an incomplete type, and so spoil the variable.
  bool namesForeignStruct(int at) {
    return tokens_[at].isOneOf(tok::kw_struct, tok::kw_enum) && tokens_[at - 1].isNot(tok::kw_typedef) &&
           tokens_[at + 1].is(tok::identifier) && tokens_[at + 2].is(tok::identifier) &&
           tokens_[at + 3].isOneOf(tok::semi, tok::comma, tok::equal, tok::l_square, tok::r_paren) &&
           !usageAt(at + 1).isDeclaredScope && !standIns_.names.contains(tokens_.word(at + 1));
  }

  /// The `::` of `::cudaFree`: Clang keeps the call of an unknown function only without it.
  bool qualifiesToolkitName(int at) const {
    return tokens_[at].is(tok::coloncolon) &&
           !tokens_[at - 1].isOneOf(tok::identifier, tok::greater, tok::greatergreater) &&
           (tokens_.word(at + 1).starts_with("__") || tokens_.word(at + 1).starts_with("cu")) &&
           tokens_[at + 2].is(tok::l_paren);
  }

  bool isOperandConstraint(int at) const {
    return tokens_[at].is(tok::string_literal) && tokens_[at + 1].is(tok::l_paren) && language_ == Language::Cuda;
  }

  /// PTX's register classes mean nothing, or something else, on the host.
  void appendRegisterConstraint(int at) {
    const char access = tokens_.spelling({at, at})[1];
    clang::Token &token = input_.emplace_back(tokens_[at]);
    const char *constraint = access == '=' ? R"("=r")" : access == '+' ? R"("+r")" : R"("r")";
    token.setLiteralData(constraint);
    token.setLength(llvm::StringRef(constraint).size());
  }

  void append(TokenRange range) {
    for (int at = range.first; at <= range.last; ++at) {
      const clang::Token &token = tokens_[at];
      TokenRange configuration;
      if (token.isOneOf(tok::kw_typedef, tok::kw_using, tok::semi, tok::l_brace))
        statementStart_ = at;
      if (language_ != Language::C && token.is(tok::identifier) && !tupleMembers_.contains(at) && isForeign(at)) {
        at = appendForeign(at);
      } else if (const int end = tokens_.launchEnd(at, configuration); end >= 0) {
        appendLaunch(at, configuration, end);
        at = end;
      } else if (isOperandConstraint(at)) {
        appendRegisterConstraint(at);
      } else if (!namesForeignStruct(at) && !qualifiesToolkitName(at)) {
        input_.push_back(token);
      }
    }
  }

  TokenStream &tokens_;
  Language language_;
  clang::Preprocessor &preprocessor_;
  llvm::DenseMap<const clang::IdentifierInfo *, Usage> usages_;
  llvm::DenseSet<int> tupleMembers_;
  StandIns standIns_;
  int statementStart_ = -1;
  std::vector<clang::Token> input_;
};

} // namespace

std::vector<clang::Token> makeParserInput(TokenStream &tokens, const std::vector<Candidate> &candidates,
                                          Language language, clang::Preprocessor &preprocessor) {
  return InputMaker(tokens, language, preprocessor).run(candidates);
}

} // namespace culift
