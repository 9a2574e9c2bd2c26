#pragma once

#include "model/span.h"
#include "model/version.h"

#include <optional>
#include <string>
#include <vector>

namespace culift {

enum class Severity { Note, Warning, Error };

/// What must be switched on for a command or a piece of code to be built.
struct Condition {
  std::string when;         ///< Such as "GPU=1". Empty for the default build.
  bool speculative = false; ///< No build file can switch it on, so whatever is found there is only a note.

  auto operator<=>(const Condition &) const = default;
};

/// Replaces `span` with `text`. An insertion at the start of a file that does not exist creates it.
/// Equal edits of several fixes are applied once, so each fix can carry the helper or include that it needs.
struct Edit {
  Span span;
  std::string text;

  auto operator<=>(const Edit &) const = default;
};

/// Safe: behaviour is kept and the project still builds with the toolkit being left.
/// Unsafe: right on the target under an assumption, which the summary states.
enum class Safety { Safe, Unsafe };

/// All of its edits are applied, or none.
struct Fix {
  Safety safety = Safety::Safe;
  std::string summary;
  std::vector<Edit> edits;
};

struct RelatedPlace {
  Span span;
  std::string message;

  auto operator<=>(const RelatedPlace &) const = default;
};

struct Finding {
  Severity severity = Severity::Error;
  Span span;
  /// The API, flag or symbol at fault. With the rule and the place it identifies the finding.
  std::string subject;
  std::string message;
  /// The first release on which this is a problem, where a release brought it.
  std::optional<Version> since;
  std::string when;
  std::vector<RelatedPlace> related;
  std::optional<Fix> fix;
  /// Where a fix is declined: the reason, then the steps or a sketch on further lines.
  std::string manual;
  /// Architectures, such as "sm_52", on which the program no longer runs once this is dealt with.
  std::vector<std::string> lostGpus;
  /// About a file that the build made and can remake, so a clean build cures it.
  bool curedByCleanBuild = false;
  std::string rule;

  /// Records the switch, and lowers the finding to a note if nothing can turn that switch on.
  Finding &under(const Condition &condition) {
    when = condition.when;
    if (condition.speculative)
      severity = Severity::Note;
    return *this;
  }
};

/// Something that a reader could not make out. It is reported, so that it never counts as clean.
struct Gap {
  Span span;
  std::string reason;

  auto operator<=>(const Gap &) const = default;
};

} // namespace culift
