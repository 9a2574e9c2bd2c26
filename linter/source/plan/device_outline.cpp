#include "source/plan/device_outline.h"

#include "text/tokens.h"

#include "text/file_index.h"
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

bool isAnyOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return llvm::is_contained(choices, text);
}

class Outliner {
public:
  Outliner(std::vector<Token> tokens, const FileIndex &index, const DeviceWords &words)
      : tokens_(std::move(tokens)), index_(index), words_(words) {}

  DeviceOutline run() {
    for (size_t at = 0, start = 0; at < tokens_.size(); ++at) {
      if (words_.qualifiers.contains(text(at)))
        start = (at = readDeclaration(start, at)) + 1;
      else if (text(at) == "{")
        scopes_.push_back({classOpenedBy(std::exchange(start, at + 1), at), opensNamespace(at),
                           index_.branchAt(tokens_[at].span.offset)});
      else if (isAnyOf(text(at), {";", "}"}))
        start = at + 1;
      if (text(at) == "}" && start == at + 1 && !std::exchange(endedBody_, false) && !scopes_.empty())
        scopes_.pop_back();
    }
    // Branches that each open a brace leave the scopes in doubt.
    for (DeviceOutline::Entity &definition : outline_.definitions)
      definition.mayClash |= !scopes_.empty();
    return std::move(outline_);
  }

private:
  /// An open brace.
  struct Scope {
    llvm::StringRef className;
    bool isNamespace = false; ///< One with a name.
    int branch = -1;
  };

  llvm::StringRef text(size_t at) const { return at < tokens_.size() ? tokens_[at].text : ""; }
  bool isWord(size_t at) const { return at < tokens_.size() && tokens_[at].kind == Token::Kind::Word; }

  size_t partnerOf(size_t at, llvm::StringRef closing) const {
    const llvm::StringRef opening = text(at);
    for (int depth = 0; at < tokens_.size(); ++at)
      if (depth += text(at) == opening ? 1 : text(at) == closing ? -1 : 0; depth == 0)
        break;
    return at;
  }

  llvm::StringRef classOpenedBy(size_t start, size_t brace) const {
    llvm::StringRef name;
    for (size_t at = start; at < brace && text(at) != ":"; ++at)
      if (isAnyOf(text(at), {"class", "struct", "union"}))
        for (size_t next = at + 1; isWord(next) && text(next) != "final"; ++next)
          name = text(next);
    return name;
  }

  bool opensNamespace(size_t brace) const {
    size_t at = brace - 1;
    while (text(at - 1) == "::")
      at -= 2;
    return text(at - 1) == "namespace";
  }

  /// The class in `Class<T>::name`, else the one around.
  llvm::StringRef ownerOf(size_t name) const {
    size_t at = name - (text(name - 1) == "~" ? 2 : 1);
    if (text(at--) != "::")
      return scopes_.empty() ? "" : scopes_.back().className;
    for (ptrdiff_t depth = 0; at < tokens_.size() && (depth > 0 || text(at).starts_with(">")); --at)
      depth += text(at) == "<" ? -1 : llvm::count(text(at), '>');
    return text(at);
  }

  std::string parameterTypes(size_t open, size_t close) const {
    std::string types;
    for (size_t at = open + 1; at < close; ++at) {
      if (text(at) == "=")
        for (; at + 1 < close && text(at + 1) != ","; ++at)
          at = text(at + 1) == "(" ? partnerOf(at + 1, ")") - 1 : at;
      else if (!isAnyOf(text(at), {"const", "__restrict__", "void"}) && !isParameterName(at))
        types += text(at);
    }
    return types;
  }

  bool isParameterName(size_t at) const {
    return isWord(at) && isAnyOf(text(at + 1), {",", ")", "=", "["}) && !isAnyOf(text(at - 1), {",", "(", "::", "<"}) &&
           !(text(at - 1) == "const" && isAnyOf(text(at - 2), {",", "("})) &&
           !isAnyOf(text(at), {"int", "char", "long", "short"});
  }

  bool isAttribute(size_t name, size_t close) const {
    return text(name).ends_with("__") || isAnyOf(text(name), {"alignas", "decltype", "sizeof", "noexcept"}) ||
           (text(name) == text(name).upper() && isWord(close + 1) && !isAnyOf(text(close + 1), {"const", "noexcept"}));
  }

  void readBody(size_t open, size_t close) {
    for (size_t at = open; at < close; ++at)
      outline_.hasNotableBody |= words_.calls.contains(text(at)) && !isAnyOf(text(at - 1), {".", "->"}) &&
                                 (text(at + 1) == "(" || text(at) != text(at).lower() || !isWord(at));
  }

  /// Returns its last token.
  size_t readDeclaration(size_t start, size_t qualifier) {
    DeviceOutline::Entity entity{.offset = tokens_[qualifier].span.offset};
    bool isFunction = false, isLambda = text(qualifier - 1) == "]" && text(qualifier - 2) != "]";
    size_t at = qualifier + 1, head = at;
    for (; at < tokens_.size() && !isAnyOf(text(at), {";", "{", "}", "="}); ++at) {
      if (!isFunction && text(at) == "operator") {
        entity.name = text(at);
        for (entity.key = (ownerOf(at) + text(at + 1)).str(), at += 2; at < tokens_.size() && text(at) != "(";)
          ++at;
      }
      if (text(at) != "(") {
        if (!isFunction && isWord(at) && isAnyOf(text(at + 1), {";", "[", "=", ","}) && entity.name.empty())
          entity.name = text(head = at);
        continue;
      }
      const size_t close = partnerOf(at, ")");
      if (!isFunction && (entity.name == "operator" || (isWord(at - 1) && !isAttribute(at - 1, close)))) {
        isFunction = true;
        head = at;
        if (entity.name != "operator") {
          entity.name = at - 1 == qualifier ? "" : text(at - 1);
          entity.key = ownerOf(at - 1);
        }
        entity.key += (" " + entity.name + " " + parameterTypes(at, close)).str();
      }
      at = close;
    }
    const auto has = [&](auto isMatch) {
      return llvm::any_of(llvm::seq(start, std::min(head, tokens_.size())),
                          [&](size_t each) { return isMatch(text(each)); });
    };
    const auto spells = [&](llvm::StringRef word) { return has([&](llvm::StringRef each) { return each == word; }); };
    const bool isMember = !scopes_.empty() && !scopes_.back().className.empty();
    const bool isLocal =
        has([&](llvm::StringRef each) { return words_.inlines.contains(each); }) || (!isMember && spells("static"));

    if (!isFunction)
      entity.key = entity.name;
    if (text(at) == "{") {
      const size_t close = partnerOf(at, "}");
      readBody(std::exchange(at, close), close);
      endedBody_ = true;
    } else if (text(at) == ";" && (isFunction ? !isLambda : spells("extern") && !spells("__shared__"))) {
      if (!isLocal && (!spells("template") || spells("<")))
        outline_.declarations.push_back(std::move(entity));
      return at;
    }
    entity.isExported =
        !isLocal && !isMember && !isLambda && (!spells("template") || spells("__global__")) && !spells("__shared__");
    entity.mayClash = isFunction && !spells("template") && (!isMember || spells("friend")) &&
                      llvm::none_of(scopes_, [&](const Scope &scope) {
                        return scope.isNamespace && index_.isWithin(entity.offset, scope.branch);
                      });
    outline_.definitions.push_back(std::move(entity));
    return at;
  }

  std::vector<Token> tokens_;
  const FileIndex &index_;
  const DeviceWords &words_;
  DeviceOutline outline_;
  std::vector<Scope> scopes_;
  bool endedBody_ = false;
};

} // namespace

DeviceOutline outlineDeviceCode(const Files &files, Path file, const DeviceWords &words) {
  if (!mentionsAny(files, file, words.qualifiers))
    return {};
  std::vector<Token> tokens;
  forEachToken(files, Span::whole(file), Comments::Skip, [&](const Token &token) {
    if (!token.inDirective)
      tokens.push_back(token);
  });
  return Outliner(std::move(tokens), indexOf(files, file), words).run();
}

} // namespace culift
