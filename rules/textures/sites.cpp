#include "rules/textures/sites.h"

#include "code/file_outline.h"
#include "code/syntax_queries.h"
#include "code/token_brackets.h"
#include "knowledge/watched_names.h"
#include "program/unit_headers.h"
#include "rules/textures/members.h"
#include "rules/textures/mode_order.h"
#include "text/file_index.h"
#include "text/lines.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

constexpr std::string_view kMemoryStillThere =
    "a mode that changes after the bind does so on the bound device, before the bound memory is freed";

/// The facts say what the compiled branches mean. In the others, names are matched by their spelling.
class SiteFinder {
public:
  SiteFinder(const Project &project, const std::vector<TextureReference> &textures, Path file)
      : project_(project), file_(file), tokens_(tokensOf(project.files, file)) {
    for (const TextureReference &texture : textures)
      if (texture.files.contains(file))
        learn(texture);
  }

  std::vector<TextureSite> run() && {
    for (const Variable *variable : variables_)
      if (variable->isMember)
        addMember(*variable);
    for (size_t at = 0; at < tokens_.size(); ++at)
      if (const std::optional<Row> row = findTextureType(text(at));
          row && (isToolkitName(at) || isAnnounced(at)) && !isDeclaration(at))
        (*row)["role"] == "base" ? addBaseType(at, *row) : addTemplate(at, *row);
    for (const Variable *variable : variables_)
      addVariable(*variable);
    for (size_t at = 0; at < tokens_.size(); ++at) {
      if (const std::optional<Row> row = findTextureCall(text(at)); row && isToolkitName(at))
        addCall(at, *row);
      else if (isModeField(at))
        addMode(at);
      else if (isLooseAddress(at))
        addAddress(at);
      else if (isMemberUse(at) && text(at + 1) != ".")
        add(at, text(at)).edits = {{tokens_[at].span.atEnd(), "()"}};
    }
    return std::move(sites_);
  }

private:
  struct Seen {
    const Unit *unit = nullptr;
    const Reference *reference = nullptr;
  };

  void learn(const TextureReference &texture) {
    if (!texture.name.empty())
      names_.emplace(lastName(texture.name));
    if (std::ranges::any_of(texture.declarations, &Variable::isMember))
      members_.emplace(lastName(texture.name));
    for (const Variable *variable : texture.declarations)
      if (variable->nameSpan.file == file_ || variable->span.file == file_)
        variables_.push_back(variable);
    for (const Unit *unit : texture.units) {
      if (!units_.insert(unit).second)
        continue;
      for (const Reference &reference : unit->references) {
        const std::optional<Row> type = findTextureType(reference.name);
        usesBaseType_ |= type && (*type)["role"] == "base";
        if (reference.span.file == file_)
          seen_[reference.span.offset].push_back({unit, &reference});
      }
    }
  }

  /// Empty before the first token and past the last.
  std::string_view text(size_t at) const { return at < tokens_.size() ? tokens_[at].text : ""; }
  bool isWord(size_t at) const { return at < tokens_.size() && tokens_[at].kind == Token::Kind::Word; }
  bool isSeen(size_t at) const { return seen_.contains(tokens_[at].span.offset); }

  bool mayBeUncompiled(size_t at) const {
    const Branches branches = branchesAt(project_.files, tokens_[at].span);
    return !llvm::is_contained(branches, "#if 0") && (tokens_[at].inDirective || !branches.empty());
  }

  bool isMemberOrQualified(size_t at) const {
    return text(at - 1) == "." || text(at - 1) == "->" || (text(at - 1) == "::" && isWord(at - 2));
  }

  bool isToolkitName(size_t at) const {
    return isSeen(at) || (mayBeUncompiled(at) && !isMemberOrQualified(at) && text(at - 1) != "define");
  }

  /// A forward declaration makes the name look like the project's own, so the facts leave it out.
  bool isAnnounced(size_t at) const {
    const std::array<std::string_view, 3> declaration = {"struct", text(at), ";"};
    const auto announces = [&](const Unit *unit) {
      return std::ranges::any_of(filesOf(*unit), [&](Path file) {
        return indexOf(project_.files, file).mentions(text(at)) &&
               !std::ranges::search(tokensOf(project_.files, file), declaration, {}, &Token::text).empty();
      });
    };
    return (*findTextureType(text(at)))["role"] == "base" && !isMemberOrQualified(at) &&
           std::ranges::any_of(units_, announces);
  }

  /// Whether a declaration since the last function's end gives the name another meaning.
  bool isShadowed(size_t at) const {
    for (size_t before = at - 1; before < at && !endsFunction(before); --before) {
      const size_t type = text(before - 1) == "*" || text(before - 1) == "&" ? before - 2 : before - 1;
      if (text(before) == text(at) && isWord(type) && !llvm::is_contained({"return", "else", "define"}, text(type)) &&
          !tokens_[before].startsLine && llvm::is_contained({";", "=", ",", ")"}, text(before + 1)) &&
          !isSeen(before) && !isDeclaration(before) && !isDeclaredTexture(before))
        return true;
    }
    return false;
  }

  bool isDeclaredTexture(size_t at) const {
    return std::ranges::any_of(variables_, [&](const Variable *each) { return each->nameSpan == tokens_[at].span; });
  }

  /// A brace after which a declaration at file scope can start.
  bool endsFunction(size_t at) const {
    const std::vector<FileOutline::Slot> &slots = outlineOf(project_.files, file_).slots;
    return text(at) == "}" && (tokens_[at].startsLine || text(at - 1) == ";") &&
           std::ranges::binary_search(slots, wholeLines(project_.files, tokens_[at].span).end(), {},
                                      &FileOutline::Slot::offset);
  }

  bool namesTexture(size_t at) const {
    if (!isWord(at) || !names_.contains(std::string(text(at))))
      return false;
    return isSeen(at) || (mayBeUncompiled(at) && text(at - 1) != "." && text(at - 1) != "->" && !isShadowed(at));
  }

  TextureSite &add(size_t at, std::string_view owner) {
    return sites_.emplace_back(
        TextureSite{.owner = std::string(owner), .span = tokens_[at].span, .needsHeader = owner.empty()});
  }

  /// A leading :: goes, since it cannot follow a storage specifier that is put before it.
  Edit renamed(size_t at, const Row &row, std::string_view prefix = "") const {
    const Span span = text(at - 1) == "::" ? tokens_[at - 1].span.through(tokens_[at].span) : tokens_[at].span;
    return {span, fmt::format("{}tex_compat::{}", prefix, row["replacement"])};
  }

  /// "struct textureReference;" outside all braces.
  bool isForwardDeclaration(size_t at) const {
    const auto before = std::span(tokens_).first(at);
    return text(at - 1) == "struct" && text(at + 1) == ";" &&
           std::ranges::count(before, "{", &Token::text) == std::ranges::count(before, "}", &Token::text);
  }

  void addBaseType(size_t at, const Row &row) {
    TextureSite &site = add(at, "");
    site.usesBaseType = usesBaseType_ = true;
    site.edits = {renamed(at, row)};
    if (isForwardDeclaration(at)) {
      site.edits = {{tokens_[at - 1].span.through(tokens_[at + 1].span),
                     fmt::format("namespace tex_compat {{ struct {}; }}", row["replacement"])}};
      isDeclaredForward_ = true;
    } else if (text(at - 1) == "struct" && (text(at + 1) == ";" || text(at + 1) == "{"))
      site.obstacle = fmt::format("the project declares '{}' itself", text(at));
    // Such a file does without the toolkit's headers, and its users may have no path to them.
    site.needsHeader = !isDeclaredForward_;
  }

  /// Whether the type that starts at `at` is that of a variable, rather than of a typedef, a parameter or a result.
  bool declaresVariable(size_t at, size_t name) const {
    size_t before = at - 1;
    while (llvm::is_contained({"::", "const", "struct", "static", "extern"}, text(before)))
      --before;
    if (!isWord(name) || (tokens_[at].inDirective && tokens_[name].startsLine) ||
        llvm::is_contained({"typedef", "(", ",", "<", "=", "const"}, text(before)) || text(name) == "const")
      return false;
    return text(name + 1) != "(" || text(closingBracket(tokens_, name + 1).value_or(name) + 1) != "{";
  }

  void addTemplate(size_t at, const Row &row) {
    const std::optional<size_t> close = text(at + 1) == "<" ? closingBracket(tokens_, at + 1) : std::nullopt;
    if (!close ||
        std::any_of(&tokens_[at], &tokens_[*close], [](const Token &each) { return each.text.starts_with("hip"); }))
      return;
    const size_t name = *close + 1;
    if (!declaresVariable(at, name)) {
      add(at, "").edits = {renamed(at, row)};
      hasTypedPointer_ |= text(name) == "*";
      if (const size_t sign = text(name) == "const" ? name + 1 : name; text(sign) == "&" && isWord(sign + 1))
        aliases_.emplace_back(text(sign + 1), scopeAfterName(tokens_, sign + 1));
      return;
    }
    const size_t end = endOfDeclaration(name);
    const bool isSole = !tokens_[at].inDirective && declarators(name, end).size() == 1;
    TextureSite &site = add(at, isSole ? text(name) : "");
    site.needsHeader = true;
    site.declaresInMacro = tokens_[at].inDirective;
    if (text(at - 1) == "struct")
      site.edits = {{tokens_[at - 1].span.atStart(), std::string(kHandleStorage)}, renamed(at, row)};
    else
      site.edits = {renamed(at, row, kHandleStorage)};
    if (isSole && end == name + 1 && (at == 0 || tokens_[at].startsLine || text(at - 1) == "static"))
      site.editsIfPassed = {renamed(at, row, text(at - 1) == "static" ? "" : "static "),
                            {tokens_[name].span.atEnd(), " = {tex_compat::passed}"}};
    declared_.push_back(tokens_[at].span.through(tokens_[end - 1].span));
    for (const size_t declarator : declarators(name, end)) {
      if (!tokens_[at].inDirective)
        names_.emplace(text(declarator));
      moveInitializer(declarator, end, site);
    }
  }

  size_t endOfDeclaration(size_t name) const {
    size_t end = name + 1;
    while (end < tokens_.size() && text(end) != ";" && !(tokens_[name].inDirective && tokens_[end].startsLine))
      ++end;
    return end;
  }

  std::vector<size_t> declarators(size_t first, size_t end) const {
    std::vector<size_t> names = {first};
    for (size_t at = first + 1; at < end; ++at) {
      if (text(at) == "(" || text(at) == "{" || text(at) == "<")
        at = closingBracket(tokens_, at).value_or(at);
      else if (text(at) == "," && isWord(at + 1))
        names.push_back(at + 1);
    }
    return names;
  }

  /// Device memory has no constructors that run, so the arguments go to a global beside it.
  void moveInitializer(size_t name, size_t end, TextureSite &site) const {
    if (text(name + 1) == "=" || text(name + 1) == "[") {
      site.obstacle = fmt::format("'{}' is an array or is initialised with '='", text(name));
      return;
    }
    if (text(name + 1) != "(" && text(name + 1) != "{")
      return;
    const size_t close = closingBracket(tokens_, name + 1).value_or(end);
    if (close >= end || text(end) != ";" || tokens_[name].inDirective) {
      site.obstacle = fmt::format("'{}' is given its modes by a constructor inside a macro", text(name));
      return;
    }
    site.edits.push_back({Span::between(file_, tokens_[name].span.end(), tokens_[close].span.end()), ""});
    if (close == name + 2)
      return;
    const Span semicolon = tokens_[end].span;
    const std::string line = fmt::format("\n{0}static const tex_compat::InitialModes {1}InitialModes({1}, {2});",
                                         indentationAt(project_.files, site.span), text(name),
                                         project_.files.text(tokens_[name + 2].span.through(tokens_[close - 1].span)));
    site.edits.push_back({semicolon.atEnd(), withLineEndingsAt(project_.files, semicolon, line)});
  }

  /// Whether the token lies in a declaration that was dealt with.
  bool isDeclaration(size_t at) const {
    return std::ranges::any_of(declared_, [&](Span each) { return each.contains(tokens_[at].span); });
  }

  void addMember(const Variable &member) {
    const std::optional<size_t> name =
        member.nameSpan.file == file_ ? tokenAt(tokens_, member.nameSpan.offset) : std::nullopt;
    if (!name || isDeclaration(*name))
      return;
    TextureSite &site = add(*name, lastName(member.name));
    site.needsHeader = true;

    site.assumption = "the code is built as C++14 or later, and that one unit both binds and reads the member";
    if (const std::optional<Edit> edit = toAccessor(project_.files, tokens_, *name, member)) {
      site.edits = {*edit};
      declared_.push_back(edit->span);
    } else {
      site.obstacle =
          "this member is not declared alone or has initial modes, so move it to namespace scope and fix again";
    }
  }

  bool isMemberUse(size_t at) const {
    return namesTexture(at) && members_.contains(std::string(text(at))) && !isDeclaration(at);
  }

  /// "()" after the name of a member, which has become a function.
  std::string_view callAfter(size_t at) const { return isMemberUse(at) ? "()" : ""; }

  /// A variable whose type is spelled by a typedef or a macro.
  void addVariable(const Variable &variable) {
    const std::optional<size_t> name =
        variable.nameSpan.file == file_ ? tokenAt(tokens_, variable.nameSpan.offset) : std::nullopt;
    if (!name || variable.isMember || isDeclaration(*name))
      return;
    const std::optional<size_t> first =
        variable.span.file == file_ ? tokenAt(tokens_, variable.span.offset) : std::nullopt;
    if (text(*name) != lastName(variable.name) || isInMacroUse(*name) || tokens_[*name].inDirective || !first) {
      add(*name, lastName(variable.name)).isDeclaredByMacro = true;
      return;
    }
    size_t type = *first;
    while (text(type) == "static" || text(type) == "extern" || tokens_[type].kind == Token::Kind::String)
      ++type;
    TextureSite &site = add(*name, "");
    site.needsHeader = false;
    site.edits = {{tokens_[type].span.atStart(), std::string(kHandleStorage)}};
    moveInitializer(*name, endOfDeclaration(*name), site);
  }

  /// Whether a name at file scope stands between parentheses, where a macro's body does the declaring.
  bool isInMacroUse(size_t name) const {
    for (size_t at = name - 1; at < name && text(at) != ";" && text(at) != "}"; --at) {
      if (text(at) == "(")
        return true;
      if (text(at) == ")")
        at = openingBracket(tokens_, at).value_or(0);
    }
    return false;
  }

  /// The token after the name at `at` and its template arguments.
  size_t pastName(size_t at) const {
    return text(at + 1) == "<" ? closingBracket(tokens_, at + 1).value_or(at) + 1 : at + 1;
  }

  /// The last token of the argument that names the reference, if a call that takes one starts at `at`.
  const Token *referenceArgument(size_t at) const {
    const std::optional<Row> row = findTextureCall(text(at));
    if (!row || text(pastName(at)) != "(")
      return nullptr;
    const std::vector<std::span<const Token>> arguments = argumentsAt(tokens_, pastName(at));
    const size_t position = row->number("argument");
    return position < arguments.size() ? &tokens_[&arguments[position].back() - tokens_.data()] : nullptr;
  }

  void addCall(size_t at, const Row &row) {
    std::string_view owner;
    std::vector<Edit> edits = {renamed(at, row)};
    if (const Token *given = referenceArgument(at)) {
      const Token &last = *given;
      direct_.insert(last.span.offset);
      if (namesTexture(&last - tokens_.data()))
        owner = last.text;
      else if (last.kind == Token::Kind::String)
        edits.push_back({last.span, std::string(last.text.substr(1, last.text.size() - 2))});
    }
    TextureSite &site = add(at, row["role"] == "lookup" ? "" : owner);
    site.edits = std::move(edits);
    if (site.edits.size() > 1 && !names_.contains(site.edits.back().text))
      site.obstacle = fmt::format("\"{}\" names a reference that is not declared in this unit", site.edits.back().text);
    // The template arguments only repeated those of the reference.
    if (pastName(at) > at + 1)
      site.edits.push_back({tokens_[at + 1].span.through(tokens_[pastName(at) - 1].span), ""});
  }

  bool isModeField(size_t at) const {
    if (!isWord(at) || (text(at - 1) != "." && text(at - 1) != "->"))
      return false;
    if (const auto found = seen_.find(tokens_[at].span.offset); found != seen_.end()) {
      const Reference &field = *found->second.front().reference;
      return field.isUncertain ? isModeOfParameter(at) : isTextureMode(field);
    }
    return (text(at - 1) == "." && namesTexture(at - 2)) || isModeOfParameter(at);
  }

  /// The name that is declared, as a value, a reference or a pointer, with the texture type that starts at `at`.
  std::string_view declaredWithType(size_t at) const {
    if (!findTextureType(text(at)) || (text(at + 1) != "<" && !isAnnounced(at)))
      return "";
    size_t name = pastName(at);
    while (llvm::is_contained({"*", "&", "const"}, text(name)))
      ++name;
    return text(name);
  }

  /// In a template or a macro the object has no type, but its declaration or a bind shows what it is.
  bool isModeOfParameter(size_t field) const {
    if (!isWatchedName(fmt::format("textureReference::{}", text(field))))
      return false;
    const auto showsIt = [&](size_t at) {
      const Token *given = referenceArgument(at);
      return isWord(field - 2) && text(field - 2) == (given ? given->text : declaredWithType(at));
    };
    for (size_t at = field; at < tokens_.size() && !endsFunction(at); ++at)
      if (showsIt(at))
        return true;
    for (size_t at = field; at < tokens_.size() && !endsFunction(at); --at)
      if (showsIt(at))
        return !isShadowed(field - 2);
    return false;
  }

  bool isWritten(size_t field) const {
    const size_t next = text(field + 1) == "[" ? closingBracket(tokens_, field + 1).value_or(field) + 1 : field + 1;
    return llvm::is_contained({"=", "|=", "&=", "^=", "+=", "-=", "*=", "/=", "++", "--"}, text(next));
  }

  /// In a branch that was not compiled, a bind is told by the texture being some call's argument.
  bool isPassedOnBeforeLaunch(size_t field) const {
    for (size_t at = field; at < tokens_.size() && text(at) != "<<<" && !endsFunction(at); ++at)
      if (text(at) == text(field - 2) && text(at + 1) == ",")
        return true;
    return false;
  }

  bool reachesNextBind(size_t field) const {
    auto found = seen_.find(tokens_[field].span.offset);
    if (found == seen_.end())
      found = seen_.find(tokens_[field - 2].span.offset);
    if (found == seen_.end())
      return isPassedOnBeforeLaunch(field);
    return std::ranges::all_of(
        found->second, [&](Seen each) { return isBoundBeforeNextLaunch(project_, *each.unit, *each.reference); });
  }

  void addMode(size_t field) {
    const std::optional<size_t> start = startOfObject(tokens_, field - 1);
    if (!start) {
      add(field, "").obstacle = fmt::format("it is not clear whose '{}' is meant", text(field));
      return;
    }
    const bool isLive = text(field) != "channelDesc" && isWritten(field) && !reachesNextBind(field);
    const size_t first = *start;
    const size_t last = text(field - 2) == ")" && text(first) == "(" && first + 4 == field ? field - 3 : field - 2;
    TextureSite &site = add(field, namesTexture(last) ? text(last) : "");
    const Span object = tokens_[first].span.through(tokens_[field - 2].span);
    site.edits = {{object.through(tokens_[field - 1].span),
                   fmt::format("tex_compat::{}({}{}){}", isLive ? "liveModes" : "modes", project_.files.text(object),
                               callAfter(field - 2), isLive ? "->" : ".")}};
    if (isLive)
      site.assumption = kMemoryStillThere;
  }

  bool isAlias(size_t at) const {
    return std::ranges::any_of(aliases_, [&](const auto &alias) {
      return alias.first == text(at) && alias.second.contains(tokens_[at].span);
    });
  }

  /// "&tex" where a textureReference pointer may be wanted. The calls of the support header take it as it is.
  bool isLooseAddress(size_t at) const {
    return usesBaseType_ && text(at - 1) == "&" && text(at + 1) != "." && (namesTexture(at) || isAlias(at)) &&
           !direct_.contains(tokens_[at].span.offset);
  }

  void addAddress(size_t at) {
    TextureSite &site = add(at, isAlias(at) ? "" : text(at));
    site.edits = {{tokens_[at].span, fmt::format("tex_compat::modes({}{})", text(at), callAfter(at))}};
    if (hasTypedPointer_)
      site.obstacle = fmt::format("the address of '{}' may be wanted as either of two pointer types", text(at));
  }

  const Project &project_;
  Path file_;
  std::span<const Token> tokens_;
  std::set<std::string> names_, members_;
  std::set<const Unit *> units_;
  std::vector<const Variable *> variables_;
  std::map<uint32_t, std::vector<Seen>> seen_;
  bool usesBaseType_ = false;
  bool hasTypedPointer_ = false;
  bool isDeclaredForward_ = false;
  std::vector<Span> declared_;
  /// The references to textures, such as parameters, each with its scope.
  std::vector<std::pair<std::string_view, Span>> aliases_;
  std::set<uint32_t> direct_; ///< The names that stand as the reference argument of a call.
  std::vector<TextureSite> sites_;
};

} // namespace

std::vector<TextureSite> textureSitesIn(const Project &project, const std::vector<TextureReference> &textures,
                                        Path file) {
  const FileIndex &index = indexOf(project.files, file);
  const auto spellsApi = [&](std::string_view table) {
    return std::ranges::any_of(readTable(table), [&](const Row &row) { return index.mentions(row["name"]); });
  };
  const auto isNamed = [&](const TextureReference &each) {
    return each.files.contains(file) && (each.span.file == file || index.mentions(lastName(each.name)));
  };
  const auto hasMode = [&](const Unit &unit) {
    return std::ranges::any_of(unit.references,
                               [&](const Reference &each) { return each.span.file == file && isTextureMode(each); });
  };
  if (!spellsApi("texture-types") && !spellsApi("texture-calls") && std::ranges::none_of(textures, isNamed) &&
      std::ranges::none_of(project.sources.units, hasMode))
    return {};
  return SiteFinder(project, textures, file).run();
}

} // namespace culift
