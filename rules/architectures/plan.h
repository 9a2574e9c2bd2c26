#pragma once

#include "model/settings.h"
#include "program/gpu_code.h"

#include <map>

namespace culift {

/// What the target makes of an architecture.
enum class Standing { Supported, Deprecated, Removed, TooNew };

Standing standingOf(int number, std::string_view suffix, Version target);

/// Decides, for all the architectures of one standing, which are dropped and which give way to another. One value may
/// reach many commands, so the decision belongs to the place where it was written.
///
/// An architecture is dropped unless that would cost its command the last code, the last PTX, or a GPU that the target
/// still supports: sm_70 code ran on sm_75, so it becomes sm_75.
class ArchitecturePlan {
public:
  ArchitecturePlan(const BuildFacts &build, const Settings &settings, Standing leaving);

  bool isLeaving(const ArchitectureName &name) const;
  /// Whether the name is good as it stands.
  bool stays(const ArchitectureName &name) const;
  /// The number that takes the name's place, if it is not dropped.
  std::optional<int> replacementOf(const ArchitectureName &name) const;
  /// The best number for a name, whether or not one is needed. Nothing if the target has none to offer.
  std::optional<int> successorOf(const Step &step, const ArchitectureName &name) const;
  /// What the step builds once the plan is carried out.
  std::vector<GpuCode> codeAfter(const Step &step) const;

private:
  void planStep(const Step &step);
  void replace(const Step &step, const GpuCode &code);
  bool isUsable(int number, std::string_view suffix = "") const;
  std::vector<int> usableGpus() const;

  const Settings &settings_;
  Standing leaving_;
  std::map<std::pair<Span, int>, int> replacements_;
};

} // namespace culift
