#include "source/parse_unit.h"

#include "source/merge_passes.h"

#include <deque>
#include <set>

#include <fmt/format.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

constexpr size_t kMostVariants = 12;

using MacroSet = std::vector<std::string>;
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

/// Most tests of the architecture stand far from any question. Where the telling files come out as in an earlier pass,
/// and no caller elsewhere matters, that pass stands for this one too.
class SparingPasses {
public:
  SparingPasses(PassRunner &passes, const ParseJob &job) : passes_(passes), job_(job) {}

  PassResult operator()(int architecture, llvm::function_ref<bool(const PassResult &)> isNew) {
    std::optional<PassResult> glanced;
    if (!fingerprints_.empty()) {
      glanced = passes_.glance(job_, architecture);
      // Outside the telling files a glance misses an #else that holds no directive, so its choices may be wrong.
      if (const auto same = fingerprints_.find(glanced->fingerprint);
          same != fingerprints_.end() && glanced->unit.architectureChoices.empty()) {
        glanced->fingerprint = same->second;
        return std::move(*glanced);
      }
    }
    PassResult whole = passes_.read(job_, architecture, isNew);
    if (mayStandForOthers(whole))
      fingerprints_[(glanced ? *glanced : passes_.glance(job_, architecture)).fingerprint] = whole.fingerprint;
    return whole;
  }

private:
  bool mayStandForOthers(const PassResult &pass) const {
    return !job_.tellingFiles.empty() && !job_.mayLink && !job_.architectures.empty() && pass.looksAtArchitecture &&
           !pass.followsCallers && !pass.isForOtherVendor && pass.unit.architectureChoices.empty();
  }

  PassRunner &passes_;
  const ParseJob &job_;
  std::map<uint64_t, uint64_t> fingerprints_; ///< Of whole passes, by that of a glance.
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
  MergedPasses read(const ParseJob &job, const WatchedPlaces &known) {
    return mergePasses(job, SparingPasses(passes_, job), known);
  }

  MergedPasses skim(const ParseJob &job) {
    const auto whole = llvm::map_to_vector(*job.askingFiles, std::mem_fn(&AskingFile::file));
    return mergePasses(job, [&](int architecture, auto) { return passes_.skim(job, architecture, whole); }, {});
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
      const MergedPasses skimmed = skim(switched);
      if (llvm::none_of(skimmed.places, [&](CodePlace place) { return isAsked(place); }))
        return enqueue(macros, skimmed.hidingMacros);
    }
    MergedPasses variant = read(switched, base_.watchedPlaces);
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
  MergedPasses base_;
  Novelty novelty_;

  std::deque<HidingMacros> variants_;
  ParseResult result_;
};

} // namespace

ParseResult parseUnit(const ParseJob &job, const Files &files) { return Explorer(job, files).run(); }

} // namespace culift
