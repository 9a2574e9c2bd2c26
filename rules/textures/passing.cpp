#include "rules/textures/passing.h"

#include "code/call_graph.h"
#include "code/token_brackets.h"
#include "model/files.h"
#include "text/file_index.h"
#include "text/tokens.h"
#include <llvm/ADT/StringMap.h>

namespace culift {

class TexturePassing::Tracer {
public:
  Tracer(const Project &project, const TextureReference &texture) : project_(project), texture_(texture) {}

  bool run() {
    const Variable &first = *texture_.declarations.front();
    if (texture_.name.find("::") != std::string::npos || llvm::any_of(texture_.declarations, [&](const Variable *each) {
          return each->isExtern || each->isMember || each->nameSpan != first.nameSpan;
        }))
      return false;
    expect(texture_.name, first.nameSpan);
    for (const Unit *unit : texture_.units)
      for (const Reference &use : unit->references) {
        if (use.kind != Reference::Kind::Variable || use.declaration != first.firstDeclaration)
          continue;
        expect(texture_.name, use.span);
        if (use.function < 0 ||
            (use.onDevice && (use.qualified.length > use.span.length || !trace(*unit, unit->functions[use.function]))))
          return false;
      }
    return !places.empty() && nothingIsHidden();
  }

  std::set<Place> places;

private:
  void expect(std::string_view name, Span span) { known_[std::string(lastName(name))].insert(span); }

  /// A branch that was not compiled, an overload or an explicit instantiation would be left behind.
  bool nothingIsHidden() const {
    for (const auto &[name, spans] : known_)
      for (const Path file : texture_.files)
        for (const Span word : wordsIn(file, name))
          if (!spans.contains(word) && !isMember(word))
            return false;
    return true;
  }

  std::span<const Span> wordsIn(Path file, std::string_view name) const {
    using Words = llvm::StringMap<std::vector<Span>>;
    if (!indexOf(project_.files, file).mentions(name))
      return {};
    const Words &words = project_.files.derived(
        file, +[](const Files &files, Path one) {
          Words all;
          for (const Token &token : tokensOf(files, one))
            if (token.kind == Token::Kind::Word)
              all[token.text].push_back(token.span);
          return all;
        });
    const auto found = words.find(name);
    return found == words.end() ? std::span<const Span>() : found->second;
  }

  bool isMember(Span word) const {
    const std::span<const Token> tokens = tokensOf(project_.files, word.file);
    const size_t at = *tokenAt(tokens, word.offset);
    return at > 0 && (tokens[at - 1].text == "." || tokens[at - 1].text == "->");
  }

  /// `open` is the index of the parenthesis.
  bool addPlace(std::span<const Token> tokens, size_t open, Place::Kind kind) {
    if (open + 2 >= tokens.size() || tokens[open].text != "(" || tokens[open].inDirective)
      return false;
    const bool isVoid = tokens[open + 1].text == "void" && tokens[open + 2].text == ")";
    places.insert(
        {isVoid ? tokens[open + 1].span : tokens[open].span.atEnd(), kind, !isVoid && tokens[open + 1].text != ")"});
    return true;
  }

  bool addParameter(const Function &function, Span name) {
    const std::span<const Token> tokens = tokensOf(project_.files, name.file);
    const std::optional<size_t> at = tokenAt(tokens, name.offset);
    const Span declared = texture_.declarations.front()->nameSpan;
    // The parameter's type names the variable. A body that reads it shows that it is declared by then.
    const bool seesVariable =
        name.file == declared.file ? declared < name : name.file == function.nameSpan.file && name == function.nameSpan;
    expect(function.name, name);
    return at && seesVariable && tokens[*at].text == lastName(function.name) &&
           addPlace(tokens, *at + 1, Place::Kind::Parameter);
  }

  bool addArgument(const Function &callee, const Function &caller, const Node &call) {
    const Span declared = texture_.declarations.front()->nameSpan;
    if (!call.span || !caller.span.contains(call.span) || (call.span.file == declared.file && call.span < declared) ||
        hidesName(caller))
      return false;
    const std::span<const Token> tokens = tokensOf(project_.files, call.span.file);
    const std::optional<size_t> first = tokenAt(tokens, call.span.offset), last = tokenAt(tokens, call.span.end() - 1);
    const std::optional<size_t> open = first && last ? openingBracket(tokens, *last) : std::nullopt;
    if (!open)
      return false;
    for (size_t at = *first; at < *open; ++at)
      if (tokens[at].text == lastName(callee.name)) {
        expect(callee.name, tokens[at].span);
        return addPlace(tokens, *open,
                        caller.space == Function::Space::Host ? Place::Kind::HostArgument
                                                              : Place::Kind::DeviceArgument);
      }
    return false;
  }

  bool hidesName(const Function &function) const {
    return llvm::any_of(llvm::concat<const Variable>(function.parameters, function.locals),
                        [&](const Variable &each) { return lastName(each.name) == texture_.name; });
  }

  bool trace(const Unit &unit, const Function &function) {
    if (!traced_.insert(&function).second)
      return true;
    if (function.isMember || !function.complete || hidesName(function) || holds(function.body, Node::Kind::Lambda) ||
        (function.space != Function::Space::Kernel && function.space != Function::Space::Device) ||
        hasUnseenCallers(project_.sources, unit, function) || !addParameter(function, function.nameSpan) ||
        (function.firstDeclaration != function.nameSpan && !addParameter(function, function.firstDeclaration)))
      return false;
    const std::vector<CallSite> calls = callsOf(unit, function);
    // A kernel that nothing here launches is launched from where its parameters cannot be changed.
    return (!calls.empty() || function.space != Function::Space::Kernel) &&
           llvm::all_of(calls, [&](const CallSite &call) {
             return addArgument(function, *call.caller, *call.path.back()) &&
                    (call.caller->space == Function::Space::Host || trace(unit, *call.caller));
           });
  }

  const Project &project_;
  const TextureReference &texture_;
  std::set<const Function *> traced_;
  std::map<std::string, std::set<Span>> known_;
};

bool TexturePassing::add(const TextureReference &texture) {
  Tracer tracer(project_, texture);
  if (texture.declarations.empty() || !tracer.run())
    return false;
  for (const Place &place : tracer.places)
    names_[place].push_back(texture.name);
  places_[&texture] = std::move(tracer.places);
  return true;
}

std::vector<const TextureSite *> TexturePassing::sitesOf(const TextureReference &texture) {
  std::vector<const TextureSite *> sites;
  if (!isPassed(texture))
    return sites;
  for (const Place &place : places_.at(&texture)) {
    std::vector<std::string> items;
    for (const std::string &name : names_.at(place))
      items.push_back(place.kind == Place::Kind::Parameter      ? fmt::format("decltype({0}) {0}", name)
                      : place.kind == Place::Kind::HostArgument ? fmt::format("tex_compat::bound({})", name)
                                                                : name);
    const bool isPadded = llvm::isSpace(project_.files.text(Span{place.span.file, place.span.end(), 1}).front());
    const std::string text = llvm::join(items, ", ") + (!place.hasMore ? "" : isPadded ? "," : ", ");
    sites.push_back(
        &sites_
             .try_emplace(place, TextureSite{.owner = texture.name, .span = place.span, .edits = {{place.span, text}}})
             .first->second);
  }
  return sites;
}

} // namespace culift
