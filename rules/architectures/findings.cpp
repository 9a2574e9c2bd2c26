#include "rules/architectures/findings.h"

#include "builds/edit/build_editor.h"
#include "builds/edit/command_edits.h"
#include "builds/systems.h"
#include "knowledge/releases.h"
#include "knowledge/table.h"
#include "program/step_units.h"
#include "rules/architectures/edits.h"
#include "text/lines.h"

#include <set>

#include "rules/architectures/old_gpus.h"
#include "rules/architectures/raise_hazards.h"
#include "text/matches.h"
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

/// The first name in the unit that compiles for architecture `from` but not for `to`.
std::optional<std::string> obstacleToRaising(const Files &files, const Unit &unit, int from, int to) {
  static const std::vector<Row> limits = readTable("architecture-limits");
  for (const Row &limit : limits) {
    if (limit.number("fails_from") <= from || limit.number("fails_from") > to)
      continue;
    const std::string_view name = limit["name"];
    for (const Function &function : unit.functions)
      if (limit["kind"] == "definition" && function.name == name)
        return function.name;
    for (const Reference &use : unit.references) {
      if (limit["kind"] == "call" && use.onDevice && use.name == name)
        return use.name;
      if (limit["kind"] == "assembly" && use.kind == Reference::Kind::Assembly &&
          llvm::any_of(use.arguments,
                       [&](const Argument &each) { return each.span && matches(name, files.text(each.span)); }))
        return "inline PTX without .sync";
    }
  }
  return std::nullopt;
}

bool comesFrom(const TracedText &text, Span place) {
  return llvm::any_of(text.pieces(), [&](const TracedText::Piece &piece) {
    return piece.origin && (piece.origin.contains(place) || place.contains(piece.origin));
  });
}

/// Device code that a program loads by its file name, where that name holds the architecture.
bool namesLoadedFile(const Step &step, const ArchitectureName &name) {
  const Option *output = step.option("output-file");
  return output && (step.option("cubin") || step.option("ptx") || step.option("fatbin")) &&
         comesFrom(output->value, siteOf(name));
}

/// The edits for one request, and the number that they put in, if any.
struct Change {
  Edits edits;
  std::optional<int> replacement;
};

class Reporter {
public:
  Reporter(const Project &project, Standing standing)
      : project_(project), settings_(project.settings), standing_(standing), units_(project),
        plan_(project.build, project.settings, standing) {}

  std::vector<Finding> run(DescribeArchitecture describe) {
    // A place is reported for the first step that it reaches, so those that need no switch go first.
    auto steps = llvm::to_vector_of<const Step *>(llvm::make_pointer_range(project_.build.steps));
    std::ranges::stable_sort(steps, {}, [](const Step *step) { return step->command.condition.rank(); });
    for (const Step &step : llvm::make_pointee_range(steps))
      for (const CodeRequest &request : step.codeRequests)
        for (const ArchitectureName *name : namesIn(request))
          if (plan_.isLeaving(*name) && name == firstOfItsNumber(request, *name))
            report(step, request, *name, describe);
    if (standing_ == Standing::Removed)
      keepOldGpus(project_, findings_, firstSteps_);
    return std::move(findings_);
  }

private:
  static const ArchitectureName *firstOfItsNumber(const CodeRequest &request, const ArchitectureName &name) {
    const std::vector<const ArchitectureName *> names = namesIn(request);
    return *llvm::find_if(names,
                          [&](auto *each) { return each->number == name.number && each->suffix == name.suffix; });
  }

  static std::string spellingsOf(const CodeRequest &request, const ArchitectureName &name) {
    std::set<std::string> spellings;
    for (const ArchitectureName *each : namesIn(request))
      if (each->number == name.number && each->suffix == name.suffix)
        spellings.insert(each->text.str());
    return llvm::join(spellings, " and ");
  }

  Span placeOfName(const Step &step, const ArchitectureName &name) const {
    const Span site = siteOf(name);
    if (!site)
      return placeOf(step, name.text);
    const std::string_view before = project_.files.text(site.file).substr(0, site.offset);
    for (const std::string_view prefix : {"sm_", "compute_", "lto_"})
      if (before.ends_with(prefix))
        return Span::between(site.file, site.offset - prefix.size(), site.end());
    return site;
  }

  void report(const Step &step, const CodeRequest &request, const ArchitectureName &name,
              DescribeArchitecture describe) {
    const Span place = placeOfName(step, name);
    // A compilation database repeats one setting for each of its sources.
    const bool isGenerated = step.command.system->isGenerated();
    const auto [known, isNew] =
        indexes_.try_emplace({isGenerated ? Span::whole(place.file) : place, name.number}, findings_.size());
    if (!isNew && isGenerated)
      findings_[known->second].related.push_back({place, fmt::format("{} is here too", name.text.str())});
    if (isNew) {
      Finding finding{.span = place, .subject = fmt::format("sm_{}{}", name.number, name.suffix)};
      describe(finding, name, spellingsOf(request, name));
      if (standing_ != Standing::TooNew && !findArchitecture(name.number, name.suffix)->renamed)
        finding.lostGpus = {finding.subject};
      for (const ArchitectureName *other : namesIn(request))
        if (const Span site = siteOf(*other); other->number == name.number && site && place.hasLine() &&
                                              !wholeLines(project_.files, place).contains(site))
          finding.related.push_back({site, fmt::format("{} is written here", other->text.str())});
      propose(finding, step, request, name);
      findings_.push_back(std::move(finding.under(step.command.condition)));
      firstSteps_.push_back(&step);
    }
    if (Finding &finding = findings_[known->second]; finding.fix && finding.fix->isSafe())
      weigh(finding, step, request, name);
  }

  /// Where one command runs for each item of a list, whether another item comes to the same architecture.
  bool isRepeatedInLoop(const Step &step, const CodeRequest &request) const {
    const std::optional<int> number = request.arch ? plan_.replacementOf(*request.arch) : std::nullopt;
    const Span site = number ? siteOf(*request.arch) : Span();
    const std::optional<BuildText> text = BuildText::at(project_.files, step, site);
    if (!text || step.inputs.empty())
      return false;
    const Span list = text->contextAt(site.offset).statement;
    const auto repeatsIt = [&](const CodeRequest &other) {
      if (!other.arch || !list.contains(siteOf(*other.arch)))
        return false;
      return plan_.stays(*other.arch) ? other.arch->number == number
                                      : siteOf(*other.arch) > site && plan_.replacementOf(*other.arch) == number;
    };
    return llvm::any_of(project_.build.steps, [&](const Step &other) {
      return &other != &step && other.command.origin == step.command.origin &&
             other.command.condition == step.command.condition && !other.inputs.empty() &&
             other.inputs.front().file == step.inputs.front().file && llvm::any_of(other.codeRequests, repeatsIt);
    });
  }

  std::optional<Edits> rename(const Step &step, const ArchitectureName &name, int number) const {
    if (const std::optional<Edit> edit = renumber(project_.files, step, name, number))
      return Edits{*edit};
    return renumberParts(project_.files, project_.build, step, name, number);
  }

  std::optional<Change> change(const Step &step, const CodeRequest &request) const {
    if (const auto edit = spellOutGroup(project_.files, step, *namesIn(request).front(), plan_.codeAfter(step)))
      return Change{{*edit}};
    const std::vector<GpuCode> code = codeOf(request);
    const auto remains = [&](const GpuCode &each) {
      return !plan_.isLeaving(*each.name) || plan_.replacementOf(*each.name);
    };
    const bool isKept = llvm::any_of(code, remains);
    const bool isNeeded = isKept && !isRepeatedInLoop(step, request);
    if (std::optional<Edits> edits = isNeeded ? std::nullopt : dropRequest(project_.files, step, request))
      return Change{*edits};
    if (const std::optional<int> heir = request.arch ? plan_.replacementOf(*request.arch) : std::nullopt)
      if (std::optional<Edits> edits = handOverPtx(project_.files, step, request, *heir))
        return Change{*edits};
    Change result;
    for (const ArchitectureName *name : namesIn(request)) {
      if (!plan_.isLeaving(*name))
        continue;
      std::optional<int> number = plan_.replacementOf(*name);
      const bool isCode = !request.arch || name != &*request.arch;
      if (const auto edits = isKept && isCode && !number ? dropCode(project_.files, step, *name) : std::nullopt) {
        // Neighbours in a list share a comma, so the rest wait for the next round.
        if (llvm::none_of(result.edits, [](const Edit &each) { return each.text.empty(); }))
          addEdits(result.edits, *edits);
        continue;
      }
      number = number ? number : result.replacement ? result.replacement : plan_.successorOf(step, *name);
      const std::optional<Edits> edits = number ? rename(step, *name, *number) : std::nullopt;
      if (!edits)
        return std::nullopt;
      addEdits(result.edits, *edits);
      result.replacement = number;
    }
    return result;
  }

  void propose(Finding &finding, const Step &step, const CodeRequest &request, const ArchitectureName &name) {
    const std::optional<Change> found = change(step, request);
    if (!found) {
      const std::optional<int> successor = plan_.successorOf(step, name);
      finding.manual =
          fmt::format("{}\ndrop {} from the build's settings{}",
                      whyNotEditable(step, "the value is not written where it can be edited"), finding.subject,
                      successor ? fmt::format(", or name sm_{} instead", *successor) : "");
      return;
    }
    const bool isReplaced = found->replacement && llvm::any_of(found->edits, [&](const Edit &edit) {
                              return !edit.text.empty() && comesFrom(name.digits, edit.span);
                            });
    finding.fix =
        Fix{isReplaced ? fmt::format("replace {} with sm_{}{}", finding.subject, *found->replacement, name.suffix)
                       : fmt::format("drop {}", finding.subject),
            found->edits};
    if (found->replacement)
      replacements_[{finding.span, name.number}] = *found->replacement;
  }

  /// A GPU named in --gpus that only this request served.
  std::optional<int> lostNamedGpu(const Step &step, const CodeRequest &request, const ArchitectureName &name) const {
    std::vector<GpuCode> before = codeOf(request);
    std::erase_if(before, [&](const GpuCode &each) { return each.number != name.number; });
    const int renamed = standing_ == Standing::Removed ? findArchitecture(name.number, name.suffix)->renamed : 0;
    for (const int gpu : settings_.gpus)
      if (anyRunsOn(before, gpu) && !anyRunsOn(plan_.codeAfter(step), gpu == name.number && renamed ? renamed : gpu))
        return gpu;
    return std::nullopt;
  }

  /// Why the toolkit being left would no longer build the step.
  std::optional<std::string> riskToOldToolkit(const Step &step, const ArchitectureName &name, int replacement) const {
    if (!settings_.from)
      return std::nullopt;
    if (!findArchitecture(replacement)->isBuiltBy(*settings_.from))
      return fmt::format("CUDA {}, which lacks it, need not build the project", settings_.from->str());
    for (const Unit *unit : units_.of(step))
      if (const auto obstacle = obstacleToRaising(project_.files, *unit, name.number, replacement))
        return fmt::format("{} in {} is dealt with too, without which CUDA {} cannot build it", *obstacle,
                           unit->file.shown(), settings_.from->str());
    return std::nullopt;
  }

  /// Lowers a safe fix by what it means for one of the steps that it changes.
  void weigh(Finding &finding, const Step &step, const CodeRequest &request, const ArchitectureName &name) const {
    const std::optional<int> lost = lostNamedGpu(step, request, name);
    if (lost && standing_ == Standing::Deprecated) {
      finding.fix.reset();
      finding.manual =
          fmt::format("--gpus names sm_{}, which needs this code\nkeep it until those GPUs are retired", *lost);
      return;
    }
    std::optional<std::string> risk;
    if (lost)
      risk = fmt::format("sm_{}, which --gpus names, may be given up", *lost);
    else if (standing_ == Standing::Deprecated)
      risk = fmt::format("no {} GPU is in use", finding.subject);
    else if (step.command.condition.speculative && finding.severity == Severity::Note)
      risk = fmt::format("the branch is meant for CUDA {}", settings_.to.str());
    else if (namesLoadedFile(step, name))
      risk = fmt::format("nothing loads {} by name", step.output.name());
    else if (const auto found = replacements_.find({finding.span, name.number}); found != replacements_.end())
      risk = riskToOldToolkit(step, name, found->second);
    finding.fix->assume(risk.value_or(""));
    for (const Unit *unit : standing_ == Standing::Removed ? units_.of(step) : std::span<const Unit *const>()) {
      const auto [hazards, isNew] = hazards_.try_emplace(unit);
      if (isNew)
        hazards->second = assumptionsOfRaising(project_.files, *unit);
      for (const std::string &assumption : hazards->second)
        finding.fix->assume(assumption);
    }
  }

  const Project &project_;
  const Settings &settings_;
  Standing standing_;
  StepUnits units_;
  ArchitecturePlan plan_;
  std::vector<Finding> findings_;
  std::vector<const Step *> firstSteps_;
  mutable std::map<const Unit *, std::vector<std::string>> hazards_;
  std::map<std::pair<Span, int>, size_t> indexes_;
  std::map<std::pair<Span, int>, int> replacements_;
};

} // namespace

std::vector<Finding> findArchitectures(const Project &project, Standing standing, DescribeArchitecture describe) {
  return Reporter(project, standing).run(describe);
}

} // namespace culift
