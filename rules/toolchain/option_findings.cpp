#include "rules/toolchain/option_findings.h"

#include "builds/edit/command_edits.h"
#include "knowledge/table.h"
#include "program/link_graph.h"
#include "text/matches.h"

#include <set>

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift {
namespace {

// The table's stand-in for every removal before the oldest toolkit that was tried.
constexpr Version kOldestTried{11, 8};

struct OldOption {
  const Step &step;
  const Option &option;
  TracedText value; ///< The one of its values that the row is about.
  const Row &row;
};

std::optional<TracedText> matchingValue(const Option &option, std::string_view pattern) {
  if (pattern.empty())
    return option.value;
  std::vector<std::string> groups;
  if (!matches(fmt::format("^(.*[, ])?({})([, ]|$)", pattern), option.value.str(), &groups))
    return std::nullopt;
  return option.value.substr(groups[1].size(), groups[2].size());
}

std::string spellingOf(const OldOption &old) {
  const std::string &first = old.step.command.words[old.option.firstWord].str();
  if (old.value.str() != old.option.value.str())
    return old.value.str();
  return old.option.wordCount == 1 ? first : fmt::format("{} {}", first, old.value.str());
}

const Option *findM32(const Step &step) {
  const auto word = llvm::find_if(step.command.words, [](const TracedText &each) { return each.str() == "-m32"; });
  return optionAt(step, word - step.command.words.begin());
}

/// 64-bit device code cannot be linked with host objects that stay at 32 bits.
bool dropFromHostCommands(const Project &project, const Step &step, Edits &edits) {
  const LinkGraph &graph = linkGraphOf(project);
  for (const Link &link : graph.links()) {
    std::vector<const Step *> steps = {link.step};
    for (const LinkItem &item : link.items)
      steps.push_back(item.madeBy);
    if (!llvm::is_contained(steps, &step))
      continue;
    for (const Step *each : steps) {
      const Option *machine = each && each->driver != Driver::Nvcc ? findM32(*each) : nullptr;
      if (!machine)
        continue;
      const std::optional<Edits> more = removeOption(project.files, *each, *machine);
      if (!more)
        return false;
      addEdits(edits, *more);
    }
  }
  return true;
}

std::optional<Edits> editsFor(const Project &project, const OldOption &old) {
  const std::string_view becomes = old.row["becomes"];
  if (becomes.empty()) {
    std::optional<Edits> edits = old.value.str() == old.option.value.str()
                                     ? removeOption(project.files, old.step, old.option)
                                     : removeValue(project.files, old.step, old.option, old.value);
    if (edits && old.option.name == "machine" && !dropFromHostCommands(project, old.step, *edits))
      return std::nullopt;
    return edits;
  }
  const TracedText &first = old.step.command.words[old.option.firstWord];
  const TracedText replaced = becomes.starts_with('-') ? first.substr(0, first.str().find('=')) : old.value;
  const std::optional<Edit> edit = replaceValue(project.files, old.step, replaced, becomes);
  return edit ? std::optional(Edits{*edit}) : std::nullopt;
}

void propose(Finding &finding, const Project &project, const OldOption &old) {
  const std::optional<Edits> edits = editsFor(project, old);
  if (!edits) {
    finding.manual = "the option is not written where it can be edited\nchange the setting that it comes from";
    return;
  }
  Fix fix{old.row["becomes"].empty() ? "drop " + finding.subject
                                     : fmt::format("write {} for {}", old.row["becomes"], finding.subject),
          *edits};
  const std::optional<Version> from = project.settings.from;
  fix.assume(old.row["assumption"]);
  if (from && from < old.row.version("since"))
    fix.assume(fmt::format("CUDA {}, which does not know it, need not build the project", from->str()));
  finding.fix = std::move(fix);
}

Finding describe(const OldOption &old, Severity severity, Span place) {
  Finding finding{.severity = severity, .span = place, .subject = spellingOf(old)};
  finding.since = old.row.version(severity == Severity::Error ? "removed" : "deprecated");
  finding.message = fmt::format("nvcc {} {} since CUDA {}{}; {}", severity == Severity::Error ? "rejects" : "warns of",
                                finding.subject, finding.since->str(),
                                finding.since == kOldestTried ? " or earlier" : "", old.row["advice"]);
  return finding.under(old.step.command.condition);
}

std::optional<Severity> severityOn(const Row &row, Version target) {
  if (const auto removed = row.version("removed"); removed && *removed <= target)
    return Severity::Error;
  if (const auto deprecated = row.version("deprecated"); deprecated && *deprecated <= target)
    return Severity::Warning;
  return std::nullopt;
}

} // namespace

std::vector<Finding> findOldOptions(const Project &project, Severity severity) {
  std::multimap<std::string_view, Row> rows;
  for (const Row &row : readTable("nvcc-options"))
    if (severityOn(row, project.settings.to) == severity)
      rows.emplace(row["option"], row);
  std::vector<Finding> findings;
  std::set<std::tuple<Span, const Row *, Condition>> seen;
  for (const Step &step : project.build.steps) {
    if (step.driver != Driver::Nvcc)
      continue;
    for (const Option &option : step.options) {
      for (const Row &row : llvm::make_second_range(llvm::make_range(rows.equal_range(option.name)))) {
        const std::optional<TracedText> value = matchingValue(option, row["value"]);
        if (!value)
          continue;
        const Span place = placeOf(step, row["value"].empty() ? step.command.words[option.firstWord] : *value);
        if (!seen.emplace(place, &row, step.command.condition).second)
          continue;
        const OldOption old{step, option, *value, row};
        findings.push_back(describe(old, severity, place));
        propose(findings.back(), project, old);
      }
    }
  }
  return findings;
}

} // namespace culift
