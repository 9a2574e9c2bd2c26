#include "rules/prebuilt/binary_faults.h"

#include "knowledge/binary_interface.h"
#include "rules/prebuilt/archive_members.h"
#include "rules/prebuilt/rebuild_commands.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

namespace culift {
namespace {

using Role = BinaryUse::Role;

constexpr size_t kMostRelatedFiles = 50;

/// The worst fault of one file.
struct FaultyFile {
  const BinaryUse *use = nullptr;
  const ObjectFacts *object = nullptr;
  Fault fault;
  size_t otherMembers = 0;
  bool isUnusedMember = false;

  /// Lower is worse, and of equals the default build comes first.
  auto rank() const { return std::tuple(-static_cast<int>(fault.severity), use->condition.settings.size()); }
};

Severity ceilingFor(const BinaryUse &use) {
  if (use.role == Role::Stray || use.condition.speculative)
    return Severity::Note;
  // A program that an old build left behind harms nothing else.
  const bool isOldProgram = use.binary->kind == BinaryKind::Executable;
  return use.role == Role::Unknown || isOldProgram ? Severity::Warning : Severity::Error;
}

std::optional<FaultyFile> examineFile(const Project &project, const BinaryUse &use, Examination examine) {
  std::optional<std::set<const ObjectFacts *>> unused;
  std::optional<FaultyFile> worst;
  for (const ObjectFacts &object : use.binary->objects) {
    std::optional<Fault> fault = examine(project, use, object);
    if (!fault)
      continue;
    if (!unused && !fault->strikesUnusedMembers)
      unused = unusedMembers(project, use);
    const bool isUnused = !fault->strikesUnusedMembers && unused->contains(&object);
    fault->severity = std::min(fault->severity, isUnused ? Severity::Note : ceilingFor(use));
    if (!worst || fault->severity > worst->fault.severity)
      worst = {&use, &object, std::move(*fault), 0, isUnused};
    else if (fault->severity == worst->fault.severity)
      ++worst->otherMembers;
  }
  return worst;
}

std::string describe(const FaultyFile &faulty) {
  const ObjectFacts &object = *faulty.object;
  std::string name(faulty.use->file.name());
  if (!object.member.empty())
    name += fmt::format("({})", object.member);
  const Age age = ageOf(object);
  const std::string builder = age.str();
  std::string text = fmt::format("'{}'", name);
  if (!builder.empty())
    text += fmt::format(", built {} {},", age.releases.empty() ? "with" : "by", builder);
  text += " " + faulty.fault.problem;
  if (faulty.otherMembers > 0)
    text += fmt::format(" ({} more {} the same)", faulty.otherMembers,
                        faulty.otherMembers == 1 ? "member does" : "members do");
  return text;
}

void addRemedy(const Project &project, const std::vector<const FaultyFile *> &group, Finding &finding) {
  const FaultyFile &first = *group.front();
  const BinaryUse &use = *first.use;
  const std::string firstStep = first.fault.firstStep.empty() ? "" : first.fault.firstStep + ", then ";
  if (use.role == Role::Stray || first.isUnusedMember) {
    finding.message += first.isUnusedMember ? "; nothing seems to use that member, so the linker leaves it out"
                                            : "; the build does not seem to use it";
    return;
  }
  if (use.madeBy) {
    std::vector<const Step *> steps;
    steps.reserve(group.size());
    for (const FaultyFile *each : group)
      steps.push_back(each->use->madeBy);
    finding.message += fmt::format("; make will reuse it, so {}rebuild it with CUDA {}: {}", firstStep,
                                   project.settings.to.str(), remakeCommand(steps));
    finding.curedByCleanBuild = true;
    return;
  }
  finding.message += fmt::format("; {}rebuild it with CUDA {}", firstStep, project.settings.to.str());
  finding.manual =
      fmt::format("no Make rule builds this file: get a copy made for CUDA {}, or build one from its sources\n{}",
                  project.settings.to.str(), compileCommand(project, use, *first.object));
}

Finding report(const Project &project, const std::vector<const FaultyFile *> &group) {
  const FaultyFile &first = *group.front();
  Finding finding{.severity = first.fault.severity,
                  .span = Span::whole(first.use->file),
                  .subject = first.fault.subject,
                  .message = describe(first),
                  .since = first.fault.since};
  addRemedy(project, group, finding);
  if (first.use->input && first.use->input->text.origin())
    finding.related.push_back({first.use->input->text.origin(), "linked here"});
  const size_t shown = std::min(group.size(), kMostRelatedFiles);
  for (size_t i = 1; i < shown; ++i)
    finding.related.push_back({Span::whole(group[i]->use->file), describe(*group[i])});
  if (group.size() > shown)
    finding.related.back().message += fmt::format(", as do {} more files", group.size() - shown);
  return finding.under(first.use->condition);
}

} // namespace

std::vector<Finding> findFaults(const Project &project, Examination examine) {
  if (project.binaries.files.empty())
    return {};
  const std::vector<BinaryUse> uses = findBinaryUses(project, linkGraphOf(project));
  std::map<const BinaryFile *, FaultyFile> faulty;
  for (const BinaryUse &use : uses)
    if (std::optional<FaultyFile> found = examineFile(project, use, examine))
      if (const auto [entry, isNew] = faulty.try_emplace(use.binary, *found); found->rank() < entry->second.rank())
        entry->second = std::move(*found);

  // One run of make cures all of its stale files, and what nothing uses should not flood the report.
  std::map<std::tuple<Path, std::string, Severity, Condition>, std::vector<const FaultyFile *>> groups;
  for (const auto &[binary, each] : faulty) {
    const BinaryUse &use = *each.use;
    const Path cause = use.madeBy ? use.madeBy->command.buildFile : use.role == Role::Stray ? Path() : use.file;
    groups[{cause, each.fault.subject, each.fault.severity, use.condition}].push_back(&each);
  }
  std::vector<Finding> findings;
  for (auto &[key, group] : groups) {
    std::ranges::sort(group, {}, [](const FaultyFile *each) { return each->use->file; });
    findings.push_back(report(project, group));
  }
  return findings;
}

} // namespace culift
