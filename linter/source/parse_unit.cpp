#include "source/parse_unit.h"

#include "source/preprocess/pass.h"

#include <deque>
#include <map>
#include <set>

#include <fmt/format.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

constexpr size_t kMostVariants = 12;

using MacroSet = std::vector<std::string>;
/// A variant that meets only what the unit as configured met can show no new reference, and is not parsed.
using WatchedPlaces = std::set<uint64_t>;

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

void addChoices(const PassResult &pass, int architecture, std::vector<ArchitectureChoice> &choices) {
  for (const ArchitectureChoice &choice : pass.unit.architectureChoices)
    choices.emplace_back(choice).architecture = architecture;
}

/// Runs one pass for an architecture. The function says whether a pass would show something new.
using ReadPass = llvm::function_ref<PassResult(int, llvm::function_ref<bool(const PassResult &)>)>;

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

struct Configuration {
  Unit unit;
  std::vector<Gap> gaps;
  std::vector<HidingMacros> hidingMacros;
  std::vector<CodePlace> places;
  WatchedPlaces watchedPlaces;
  bool hitErrorDirective = false;
};

Configuration readConfiguration(const ParseJob &job, ReadPass readPass, const WatchedPlaces &known) {
  Configuration read{{job.file, job.language == Language::Cuda, job.language == Language::C}};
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

/// Remembers what has been seen, so that a variant is kept only if it shows something more.
class Novelty {
public:
  bool adds(const Unit &unit) {
    const size_t before = seen_.size();
    for (const Reference &reference : unit.references)
      seen_.emplace(reference.span, reference.site);
    for (const Include &include : unit.includes)
      seen_.emplace(include.span, Span());
    return seen_.size() > before;
  }

private:
  std::set<std::pair<Span, Span>> seen_;
};

/// Reads a unit as configured, then with each set of macros that hides something.
class Explorer {
public:
  Explorer(ParseJob job, const Files &files)
      : job_(std::move(job)), passes_(files, job_.probedHeaders), base_(read(job_, {})) {}

  ParseResult run() {
    novelty_.adds(base_.unit);
    addFormerChoices();
    answer(base_.places);
    llvm::sort(base_.places);
    result_.read.assign(base_.places.begin(), llvm::unique(base_.places));
    result_.units.push_back(std::move(base_.unit));
    result_.gaps = std::move(base_.gaps);
    enqueue({}, base_.hidingMacros);
    for (size_t next = 0, tried = 0; next < variants_.size(); ++next) {
      const auto &[macros, goals] = variants_[next];
      if ((job_.askingFiles && job_.askingFiles->empty()) ||
          (!goals.empty() && llvm::none_of(goals, [&](Path file) { return isSought(file); })))
        continue;
      if (tried++ == kMostVariants) {
        result_.gaps.push_back(
            {Span::whole(job_.file),
             fmt::format("only {} sets of unset macros are explored, so the code behind {} was not checked",
                         kMostVariants, macros.back()),
             false, "code behind some macros that no build file sets was not checked"});
        break;
      }
      explore(macros);
    }
    return std::move(result_);
  }

private:
  Configuration read(const ParseJob &job, const WatchedPlaces &known) {
    return readConfiguration(
        job, [&](int architecture, auto isNew) { return passes_.read(job, architecture, isNew); }, known);
  }

  Configuration skim(const ParseJob &job) {
    const auto whole = llvm::map_to_vector(*job.askingFiles, std::mem_fn(&AskingFile::file));
    return readConfiguration(job, [&](int architecture, auto) { return passes_.skim(job, architecture, whole); }, {});
  }

  void addFormerChoices() {
    std::vector<ArchitectureChoice> &choices = base_.unit.architectureChoices;
    const auto choosing = llvm::map_to_vector(choices, [](const ArchitectureChoice &each) { return each.group.file; });
    if (!choosing.empty())
      addChoices(passes_.skim(job_, job_.formerArchitecture, choosing), job_.formerArchitecture, choices);
  }

  AskingFile *askingFile(Path file) {
    if (!job_.askingFiles)
      return nullptr;
    const auto found = std::ranges::find(*job_.askingFiles, file, &AskingFile::file);
    return found == job_.askingFiles->end() ? nullptr : &*found;
  }

  bool isSought(Path file) { return askingFile(file) && !askingFile(file)->ways.empty(); }
  bool isAsked(CodePlace place) {
    return askingFile(place.file) && llvm::is_contained(askingFile(place.file)->branches, place.branch);
  }

  /// What has been read, and a way to it, is no longer worth a pass.
  void answer(const std::vector<CodePlace> &places) {
    for (const CodePlace place : places)
      if (AskingFile *asking = askingFile(place.file)) {
        asking->ways.clear();
        if (std::erase(asking->branches, place.branch) > 0)
          result_.explored.push_back(place);
      }
    if (job_.askingFiles)
      std::erase_if(*job_.askingFiles, [](const AskingFile &each) { return each.branches.empty(); });
  }

  void enqueue(const MacroSet &outer, const std::vector<HidingMacros> &found) {
    for (const HidingMacros &inner : found) {
      const auto known = llvm::find_if(
          variants_, [&](const HidingMacros &each) { return llvm::is_contained(each.macros, inner.macros.back()); });
      if (known == variants_.end())
        llvm::append_range(variants_.emplace_back(outer, inner.goals).macros, inner.macros);
      else if (inner.goals.empty())
        known->goals.clear();
      else if (!known->goals.empty())
        llvm::append_range(known->goals, inner.goals);
    }
  }

  void explore(const MacroSet &macros) {
    ParseJob switched = job_;
    llvm::append_range(switched.defines, macros);
    if (job_.askingFiles) {
      const Configuration skimmed = skim(switched);
      if (llvm::none_of(skimmed.places, [&](CodePlace place) { return isAsked(place); }))
        return enqueue(macros, skimmed.hidingMacros);
    }
    Configuration variant = read(switched, base_.watchedPlaces);
    if (variant.hitErrorDirective && !base_.hitErrorDirective)
      return;
    answer(variant.places);
    enqueue(macros, variant.hidingMacros);
    if (!novelty_.adds(variant.unit))
      return;
    for (const llvm::StringRef define : macros) {
      const auto [name, value] = define.split('=');
      variant.unit.condition.settings.push_back(
          {Setting::Kind::Macro, name.str(), value.empty() ? std::nullopt : std::optional(value.str())});
    }
    // No step builds this variant, so it takes no part in any link.
    variant.unit.deviceDefinitions.clear();
    variant.unit.deviceNeeds.clear();

    result_.units.push_back(std::move(variant.unit));
  }

  ParseJob job_;
  PassRunner passes_;
  Configuration base_;
  Novelty novelty_;

  std::deque<HidingMacros> variants_;
  ParseResult result_;
};

} // namespace

ParseResult parseUnit(const ParseJob &job, const Files &files) { return Explorer(job, files).run(); }

} // namespace culift
