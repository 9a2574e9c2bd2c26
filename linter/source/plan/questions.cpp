#include "source/plan/questions.h"

#include "knowledge/api.h"
#include "knowledge/table.h"
#include "knowledge/toolkit_headers.h"
#include "knowledge/watched_names.h"
#include "source/name_shape.h"
#include "text/file_index.h"
#include "text/tokens.h"

#include "knowledge/declaring_headers.h"
#include "model/file_kinds.h"
#include "program/link_graph.h"
#include "source/plan/token_signs.h"
#include <llvm/ADT/SetOperations.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace culift {
namespace {

/// Operators are told apart by their parameters.
llvm::StringRef linkName(const DeviceOutline::Entity &entity) {
  return entity.name == "operator" ? llvm::StringRef(entity.key).split(' ').second : entity.name;
}

bool isRuntimeCall(llvm::StringRef word) {
  return word.consume_front("cuda") && !word.empty() && llvm::isUpper(word[0]);
}

} // namespace

bool isCcclHeader(llvm::StringRef name) {
  return name.starts_with("thrust/") || name.starts_with("cub/") || name.starts_with("cuda/") ||
         name.starts_with("nv/");
}

Questions::Questions(const Settings &settings, const Files &files, const BuildFacts &build,
                     std::span<const PlannedUnit> units, std::vector<Path> sources)
    : files_(files), build_(build), units_(units), target_(settings.to), sources_(std::move(sources)) {
  WordSet spelled;
  for (const Path file : sources_)
    spelled.insert_range(indexOf(files, file).words);

  for (const llvm::StringRef word : spelled)
    if (isRuntimeCall(word))
      device_.calls.insert(word);

  for (const Row &row : readTable("api")) {
    const llvm::StringRef name = row["name"];
    if (!spelled.contains(name.substr(name.rfind(':') + 1)))
      continue;
    const Api api = *findApi(name);
    if (!api.isRemovedIn(target_) && !api.mayBeRemovedIn(target_) && !api.warnsIn(target_))
      continue;
    addName(name, api.library == "device" && (isOrdinaryName(name) || isRuntimeCall(name)));
    if (const llvm::StringRef field = name.rsplit("::").second; api.kind == Api::Kind::Field && names_.contains(field))
      fields_.insert(field);
  }
  for (const char *table : {"signatures", "behaviour-changes"})
    for (const Row &row : readTable(table))
      addName(row["name"], false);
  for (const Row &row : readTable("watched"))
    if (!row["asks"].empty())
      (row["asks"] == "tested"     ? versionMacros_
       : row["asks"] == "anywhere" ? names_
                                   : symbolCalls_)
          .insert(row["name"]);

  for (const Row &row : readTable("provided"))
    provided_.insert_range(row.list("names"));
  addMacros();
  for (WordSet *words :
       {&names_, &volatileWords_, &architectureWords_, &device_.qualifiers, &device_.inlines, &device_.calls})
    addMacrosThatUse(files, sources_, *words);
  llvm::set_subtract(names_, fields_);
}

void Questions::addName(llvm::StringRef name, bool countsOnlyOnDevice) {
  const auto [owner, member] = name.rsplit("::");
  if (countsOnlyOnDevice)
    device_.calls.insert(name);
  else if (!member.empty() && (isOrdinaryName(member) || isWatchedNamespace(owner.split("::").first)))
    owners_[member].emplace_back(owner.split("::").first, owner.rsplit("::").second);
  // asksByShape() tells these from variables.
  else if (name != "texture" && name != "surface")
    names_.insert(member.empty() ? name : member);
}

void Questions::addMacros() {
  for (const Path file : sources_)
    for (const FileIndex::Directive &directive : indexOf(files_, file).directives) {
      if (directive.keyword != "define")
        continue;
      macros_.insert(directive.subject);
      if (llvm::StringRef(files_.text(directive.operands)).contains("##") &&
          pastesToolkitName(files_, directive.operands))
        names_.insert(directive.subject);
    }
}

bool Questions::asksByShape(Path file) const {
  const FileIndex &index = indexOf(files_, file);
  if (index.hasComputedInclude ||
      llvm::any_of(index.includes, [&](const FileIndex::IncludeName &include) { return isCcclHeader(include.name); }) ||
      mayRefuseVersion(files_, file, versionMacros_))
    return true;
  const bool hasAssembly = index.mentions("asm") || index.mentions("__asm__") || index.mentions("__asm");
  if (!hasAssembly && !index.mentions("texture") && !index.mentions("surface"))
    return false;
  bool asks = false;
  std::string_view last;
  forEachToken(files_, Span::whole(file), Comments::Skip, [&](const Token &token) {
    asks |= token.text == "<" && (last == "texture" || last == "surface");
    asks |= hasAssembly && token.kind == Token::Kind::String && hasLimitedInstruction(token.text);
    last = token.text;
  });
  return asks;
}

const Questions::Signs &Questions::signsOf(Path file) {
  const auto [entry, isNew] = signs_.try_emplace(file);
  Signs &signs = entry->second;
  if (!isNew)
    return signs;
  const FileIndex &index = indexOf(files_, file);
  signs.device = outlineDeviceCode(files_, file, device_);
  const auto mayClash = [&](const DeviceOutline::Entity &each) {
    const llvm::StringRef key = each.key;
    return each.mayClash &&
           (each.name == "operator" ? key.contains("half") || key.contains("bfloat") : provided_.contains(each.name));
  };
  for (const DeviceOutline::Entity &definition : llvm::make_filter_range(signs.device.definitions, mayClash))
    signs.clashingNames.insert(definition.name);
  signs.asksByShape =
      index.mentions("thrust") || index.mentions("cub") || !signs.clashingNames.empty() || asksByShape(file);
  signs.symbols = symbolArgumentsIn(files_, file, symbolCalls_, macros_);
  signs.asks = signs.asksByShape || mentionsAny(files_, file, names_) || signs.symbols.mayBeString ||
               mayUseAsField(files_, file, fields_) || signs.device.hasNotableBody;
  signs.mayNeedLockstep = mayExchangeInLockstep(files_, file, volatileWords_);
  signs.asksOnOldGpus = signs.mayNeedLockstep || mayChangeWithArchitecture(files_, file, architectureWords_);
  signs.versionTests = openVersionTests(files_, file, versionMacros_, target_);
  for (const FileIndex::IncludeName &include : index.includes) {
    if (findApi(include.name))
      signs.askingHeaders.emplace_back(include.name);
    if (!include.isProbe && (isCcclHeader(include.name) || findApi(include.name)))
      signs.askingIncludes.insert(include.offset);
  }
  for (const FileIndex::Directive &directive : index.directives)
    if (directive.keyword == "include" && index.hasComputedInclude &&
        llvm::isAlpha(directive.subject.empty() ? ' ' : directive.subject[0]))
      signs.askingIncludes.insert(directive.span.offset);
  for (const auto &[member, owners] : owners_)
    for (const Owner &owner : index.mentions(member) ? owners : llvm::ArrayRef<Owner>())
      if (const auto [spelled, isFirst] = signs.askingOwners.try_emplace(owner); isFirst)
        spelled->second = maySpell(owner.first, file);

  std::multimap<std::string_view, uint32_t> defined;
  for (const DeviceOutline::Entity &definition : signs.device.definitions)
    defined.emplace(definition.key, definition.offset);
  for (const DeviceOutline::Entity &declaration : signs.device.declarations) {
    const auto [first, last] = defined.equal_range(declaration.key);
    if (std::none_of(first, last,
                     [&](const auto &each) { return index.isWithin(declaration.offset, index.branchAt(each.second)); }))
      signs.open.push_back(&declaration);
  }
  return signs;
}

const WordSet &Questions::spellingsOf(llvm::StringRef owner) {
  const auto [spellings, isNew] = spellings_.try_emplace(owner, WordSet{owner});
  if (isNew)
    addMacrosThatUse(files_, sources_, spellings->second);
  return spellings->second;
}

bool Questions::maySpell(llvm::StringRef owner, Path file) {
  if (owner != "cuda" && !isWatchedNamespace(owner))
    return indexOf(files_, file).mentions(owner);
  // The word "cuda" is everywhere.
  return llvm::any_of(spellingsOf(owner), [&](llvm::StringRef word) {
    return word == "cuda" ? qualifiesWith(files_, file, word) : indexOf(files_, file).mentions(word);
  });
}

bool Questions::mayNameMemberOf(llvm::StringRef owner, const IncludeGraph &graph) {
  // Many projects have a namespace "cuda" of their own.
  const auto includesLibrary = [&](Path file) {
    return llvm::any_of(indexOf(files_, file).includes, [](const auto &each) { return isCcclHeader(each.name); });
  };
  if (owner == "cuda" && llvm::none_of(graph.live(), includesLibrary))
    return false;
  return llvm::any_of(graph.live(), [&](Path file) {
    // The object of a field may have been declared anywhere.
    if (!isWatchedNamespace(owner) && owner != "cuda")
      return indexOf(files_, file).mentions(owner);
    const auto [answer, isNew] = dropsQualifier_[owner].try_emplace(file);
    return isNew ? answer->second = mayDropQualifier(files_, file, spellingsOf(owner)) : answer->second;
  });
}

bool Questions::mayLackMacro(llvm::StringRef macro, Path tester, const PlannedUnit &unit,
                             const IncludeGraph &graph) const {
  if (declaringHeader(macro, target_).empty() ||
      (unit.job.language == Language::Cuda && isSurelyDeclared(macro, "cuda_runtime.h", target_)))
    return false;
  // Beside a header that may define it, nothing is reported.
  return !graph.hasUnknownHeader() && llvm::none_of(graph.sureOutsideHeaders(), [&](const auto &each) {
    return each.first != tester && isSurelyDeclared(macro, each.second, target_);
  });
}

bool Questions::concernsEachBuild(Path file, const PlannedUnit &unit) {
  const int former = unit.job.formerArchitecture;
  return !signsOf(file).clashingNames.empty() ||
         (signsOf(file).mayNeedLockstep && former != 0 && former < kFirstWithoutLockstep);
}

const Sites &Questions::sitesOf(Path file) {
  const auto [sites, isNew] = sites_.try_emplace(file);
  if (!isNew)
    return sites->second;
  const Signs &signs = signsOf(file);

  const bool refuses = mayRefuseVersion(files_, file, versionMacros_);
  const auto isTelling = [&](const Token &token) {
    const llvm::StringRef word = token.text;
    if (token.kind == Token::Kind::String)
      return signs.asksByShape && hasLimitedInstruction(word);
    const bool isOfDeviceCode = signs.device.hasNotableBody || signs.asksOnOldGpus || !signs.clashingNames.empty();
    return names_.contains(word) || fields_.contains(word) || symbolCalls_.contains(word) || owners_.contains(word) ||
           signs.clashingNames.contains(word) || (signs.device.hasNotableBody && device_.calls.contains(word)) ||
           (isOfDeviceCode && device_.qualifiers.contains(word)) ||
           (signs.asksOnOldGpus && (volatileWords_.contains(word) || architectureWords_.contains(word))) ||
           signs.askingIncludes.contains(token.span.offset) || llvm::is_contained(signs.versionTests, word) ||
           (signs.asksByShape && ((refuses && versionMacros_.contains(word)) ||
                                  llvm::is_contained({"thrust", "cub", "texture", "surface"}, word)));
  };
  return sites->second = sitesIn(files_, file, isTelling);
}

std::vector<Path> Questions::askingFiles(const PlannedUnit &unit, const IncludeGraph &graph) {
  std::map<std::pair<Owner, bool>, bool> namesMembers;
  const auto isNameable = [&](const std::pair<Owner, bool> &each) {
    const auto &[owner, isSpelled] = each;
    const auto spellsLast = [&](Path file) { return indexOf(files_, file).mentions(owner.second); };
    const auto [answer, isNew] = namesMembers.try_emplace(each);
    if (isNew)
      answer->second = (isSpelled || mayNameMemberOf(owner.first, graph)) &&
                       (owner.second.empty() || llvm::any_of(graph.live(), spellsLast));
    return answer->second;
  };
  std::vector<Path> asking;
  llvm::copy_if(graph.live(), std::back_inserter(asking), [&](Path file) {
    const Signs &signs = signsOf(file);
    return signs.asks || (signs.asksOnOldGpus && unit.job.formerArchitecture != 0) ||
           llvm::any_of(signs.askingOwners, isNameable) ||
           llvm::any_of(signs.symbols.variables, [&](llvm::StringRef name) { return definersOf(name).empty(); }) ||
           llvm::any_of(signs.askingHeaders, [&](llvm::StringRef name) { return !graph.isProjectHeader(name); }) ||
           llvm::any_of(signs.versionTests,
                        [&](llvm::StringRef macro) { return mayLackMacro(macro, file, unit, graph); });
  });
  return asking;
}

std::vector<llvm::StringRef> Questions::exportsOf(Path file) {
  std::vector<llvm::StringRef> names;
  for (const DeviceOutline::Entity &definition : signsOf(file).device.definitions)
    if (definition.isExported && !definition.name.empty())
      names.push_back(definition.name);
  return names;
}

const std::vector<Path> &Questions::definersOf(llvm::StringRef name) {
  if (definers_.empty())
    for (const Path file : sources_)
      for (const DeviceOutline::Entity &definition : signsOf(file).device.definitions)
        if (std::vector<Path> &files = definers_[linkName(definition)]; files.empty() || files.back() != file)
          files.push_back(file);
  return definers_[name];
}

bool Questions::shareLink(Path one, Path other) {
  if (!links_) {
    const LinkGraph graph(build_, files_);
    links_.emplace();
    for (const auto &[number, link] : llvm::enumerate(graph.links()))
      for (const LinkItem &item : link.items)
        if (item.source)
          (*links_)[item.source->file].insert(number);
  }
  return llvm::any_of((*links_)[one], [&](size_t link) { return (*links_)[other].contains(link); });
}

const std::set<Path> &Questions::sourcesWith(Path file) {
  const auto [entry, isNew] = sourcesWith_.try_emplace(file);
  for (const PlannedUnit &unit : isNew ? units_ : std::span<const PlannedUnit>())
    if (llvm::is_contained(unit.closure, file))
      entry->second.insert(unit.job.file);
  return entry->second;
}

bool Questions::isDefinedTwice(llvm::StringRef name, Path source) {
  return llvm::any_of(std::vector(definersOf(name)), [&](Path file) {
    return llvm::is_contained(exportsOf(file), name) &&
           llvm::any_of(sourcesWith(file), [&](Path other) { return other != source && shareLink(source, other); });
  });
}

/// A need can be a fault only if another unit meets it, or if nothing does and the unit itself has it.
bool Questions::mayNeed(const DeviceOutline::Entity &declaration, Path declarer, const PlannedUnit &unit) {
  if (declaration.name.empty())
    return declaration.key.find('{') == std::string::npos;
  const std::vector<Path> &definers = definersOf(linkName(declaration));
  const auto uses = [&](Path file) {
    return file != declarer ? indexOf(files_, file).mentions(declaration.name)
                            : llvm::StringRef(files_.text(file)).count(declaration.name) > 1;
  };
  const auto isOtherUnit = [&](Path file) {
    return sourceKindOf(file) < SourceKind::CudaHeader && !llvm::is_contained(unit.closure, file);
  };
  if (llvm::any_of(definers, isOtherUnit))
    return llvm::any_of(unit.closure, uses);
  return uses(unit.job.file) && llvm::none_of(definers, [&](Path file) {
           return llvm::is_contained(unit.closure, file) && file != unit.job.file;
         });
}

bool Questions::mayLink(const PlannedUnit &unit) {
  if (unit.job.language != Language::Cuda || unit.steps.empty())
    return false;
  std::optional<std::unordered_set<std::string_view>> defined;
  for (const Path file : unit.closure) {
    if (unit.job.rdc &&
        llvm::any_of(exportsOf(file), [&](llvm::StringRef name) { return isDefinedTwice(name, unit.job.file); }))
      return true;
    for (const DeviceOutline::Entity *open : signsOf(file).open) {
      if (!mayNeed(*open, file, unit))
        continue;
      if (!defined) {
        defined.emplace();
        for (const Path other : unit.closure)
          for (const DeviceOutline::Entity &definition : signsOf(other).device.definitions)
            if (!indexOf(files_, other).isConditional(definition.offset))
              defined->insert(definition.key);
      }
      if (!defined->contains(open->key))
        return true;
    }
  }
  return false;
}

} // namespace culift
