#include "source/merge_passes.h"

#include <map>

#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

/// One token stream, and all the passes that see it.
struct View {
  PassResult result;
  Passes passes;
};

void unite(Passes &into, const Passes &more) {
  into.host |= more.host;
  llvm::append_range(into.architectures, more.architectures);
  llvm::sort(into.architectures);
  into.architectures.erase(llvm::unique(into.architectures), into.architectures.end());
}

/// Whether conditions with these numbers in them can tell two architectures apart.
bool separates(const std::vector<int> &bounds, int a, int b) {
  return llvm::any_of(bounds, [&](int bound) {
    // A small number means arithmetic, as in __CUDA_ARCH__ / 100 == 8, which may tell any two apart.
    return (bound > 0 && bound <= 100) || (a * 10 <=> bound) != (b * 10 <=> bound);
  });
}

/// Device passes first, since their version of a function is the one that fixes are planned on.
std::vector<View> readViews(const ParseJob &job, ReadPass readPass, const WatchedPlaces &known,
                            std::vector<ArchitectureChoice> &choices) {
  std::vector<View> views;

  const auto viewOf = [&](uint64_t fingerprint) {
    return std::ranges::find(views, fingerprint, [](const View &view) { return view.result.fingerprint; });
  };
  const auto isNew = [&](const PassResult &pass) {
    return viewOf(pass.fingerprint) == views.end() && !known.contains(pass.watchedPlaces);
  };
  std::vector<int> bounds;
  const auto read = [&](int architecture) -> View & {
    PassResult result = readPass(architecture, isNew);
    bounds = result.architectureBounds;
    addChoices(result, architecture, choices);
    const auto same = viewOf(result.fingerprint);
    if (same == views.end())
      return views.emplace_back(std::move(result));
    llvm::append_range(same->result.unit.macroHashes, result.unit.macroHashes);
    llvm::append_range(same->result.hidingMacros, result.hidingMacros);
    llvm::append_range(same->result.unit.includes, result.unit.includes);
    llvm::append_range(same->result.places, result.places);
    return *same;
  };

  View *view = &read(0);
  view->passes.host = true;
  if (!view->result.looksAtArchitecture) {
    view->passes.architectures = job.architectures;
    return views;
  }
  int lastRead = 0;
  for (const int architecture : job.architectures) {
    if (lastRead == 0 || separates(bounds, lastRead, architecture))
      view = &read(lastRead = architecture);
    view->passes.architectures.push_back(architecture);
  }
  std::ranges::rotate(views, views.begin() + 1);
  return views;
}

template <typename Item, typename Key>
void appendNew(std::vector<Item> &into, std::vector<Item> &more, const Key &key) {
  std::set<decltype(key(more.front()))> known;
  for (const Item &item : into)
    known.insert(key(item));
  for (Item &item : more)
    if (known.insert(key(item)).second)
      into.push_back(std::move(item));
}

class ViewMerger {
public:
  explicit ViewMerger(Unit &unit) : unit_(unit) {}

  void add(View &view) {
    Unit &more = view.result.unit;
    std::vector<int> functionIndex;
    functionIndex.reserve(more.functions.size());
    for (Function &function : more.functions)
      functionIndex.push_back(addFunction(function, view.passes));
    for (Reference &reference : more.references)
      addReference(reference, view.passes, reference.function < 0 ? -1 : functionIndex[reference.function]);

    llvm::append_range(unit_.macroHashes, more.macroHashes);
    llvm::sort(unit_.macroHashes);
    unit_.macroHashes.erase(llvm::unique(unit_.macroHashes), unit_.macroHashes.end());
    appendNew(unit_.includes, more.includes, [](const Include &each) { return each.directive; });
    appendNew(unit_.versionRefusals, more.versionRefusals, [](Span each) { return each; });

    appendNew(unit_.macroTests, more.macroTests, [](const MacroTest &each) { return each.span; });
    appendNew(unit_.variables, more.variables,
              [](const Variable &each) { return std::pair(each.nameSpan, each.name); });
    for (DeviceSymbol &symbol : more.deviceDefinitions)
      addDefinition(symbol, view.passes);
    // What device code does only in the host pass is never linked.
    if (view.passes.architectures.empty())
      std::erase_if(more.deviceNeeds, [](const DeviceNeed &need) { return need.use != DeviceNeed::Use::HostLaunch; });
    appendNew(unit_.deviceNeeds, more.deviceNeeds,
              [](const DeviceNeed &each) { return std::tuple(each.span, each.symbol.id, each.use); });
  }

private:
  /// A function whose body differs between passes is kept once for each body.
  int addFunction(Function &function, const Passes &passes) {
    std::vector<Span> shape{function.nameSpan, function.span};
    function.body.walk([&](const Node &node) { shape.push_back(node.span); });
    const auto [entry, added] = functions_.try_emplace(std::move(shape), unit_.functions.size());
    if (added)
      unit_.functions.push_back(std::move(function));
    unite(unit_.functions[entry->second].passes, passes);
    return entry->second;
  }

  void addReference(Reference &reference, const Passes &passes, int function) {
    reference.function = function;
    if (passes.architectures.empty() && function >= 0 && unit_.functions[function].space == Function::Space::HostDevice)
      reference.onDevice = false;
    const auto [entry, added] =
        references_.try_emplace(std::tuple(reference.span, reference.site, reference.name), unit_.references.size());
    if (added)
      unit_.references.push_back(std::move(reference));
    else if (!passes.architectures.empty())
      unit_.references[entry->second].isUnemitted &= reference.isUnemitted;
    unite(unit_.references[entry->second].passes, passes);
  }

  void addDefinition(DeviceSymbol &symbol, const Passes &passes) {
    const auto [entry, added] = definitions_.try_emplace(symbol.id, unit_.deviceDefinitions.size());
    if (added)
      unit_.deviceDefinitions.push_back(std::move(symbol));
    unit_.deviceDefinitions[entry->second].isInHostPass |= passes.host;
  }

  Unit &unit_;
  std::map<std::string, size_t> definitions_;
  std::map<std::vector<Span>, int> functions_;
  std::map<std::tuple<Span, Span, std::string>, size_t> references_;
};

} // namespace

void addChoices(const PassResult &pass, int architecture, std::vector<ArchitectureChoice> &choices) {
  for (const ArchitectureChoice &choice : pass.unit.architectureChoices)
    choices.emplace_back(choice).architecture = architecture;
}

MergedPasses mergePasses(const ParseJob &job, ReadPass readPass, const WatchedPlaces &known) {
  MergedPasses read{{job.file, job.language == Language::Cuda, job.language == Language::C}};
  read.unit.architectures = job.architectures;
  read.unit.formerArchitecture = job.formerArchitecture;
  ViewMerger merger(read.unit);
  for (View &view : readViews(job, readPass, known, read.unit.architectureChoices)) {
    if (view.result.isForOtherVendor)
      continue;
    merger.add(view);
    llvm::append_range(read.gaps, view.result.gaps);
    llvm::append_range(read.hidingMacros, view.result.hidingMacros);
    llvm::append_range(read.places, view.result.places);
    read.watchedPlaces.insert(view.result.watchedPlaces);
    read.hitErrorDirective |= view.result.hitErrorDirective;
  }
  return read;
}

} // namespace culift
