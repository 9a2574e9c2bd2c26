#pragma once

#include "model/condition.h"
#include "model/span.h"
#include "model/version.h"

#include <optional>
#include <string>
#include <vector>

namespace culift {

enum class Severity { Note, Warning, Error };

/// Replaces `span` with `text`. An insertion at the start of a file that does not exist creates it.
/// Equal edits of several fixes are applied once, so each fix can carry the helper or include that it needs.
struct Edit {
  Span span;
  std::string text;

  auto operator<=>(const Edit &) const = default;
};

/// All of its edits are applied, or none.
struct Fix {
  std::string summary;
  std::vector<Edit> edits;
  /// All that must hold for it to be right, each as a clause that can follow "assumes that".
  std::vector<std::string> assumptions;

  /// Results, speed and GPUs stay as they are, and the toolkit being left still builds the project.
  bool isSafe() const { return assumptions.empty(); }
  /// An empty or repeated assumption adds nothing.
  Fix &assume(std::string_view assumption);
};

/// The summary with the assumptions.
std::string describe(const Fix &fix);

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
  Condition when;
  std::vector<RelatedPlace> related;
  std::optional<Fix> fix;
  /// Where a fix is declined: the reason, then the steps or a sketch on further lines.
  std::string manual;
  /// Architectures, such as "sm_52", on which the program no longer runs once this is dealt with.
  std::vector<std::string> lostGpus;
  /// About a file that the build made and can remake, so a clean build cures it.
  bool curedByCleanBuild = false;
  /// It says that a file could not be read at all, so the run cannot pass.
  bool isUnread = false;
  bool isUnbuilt = false; ///< The project has a build, and it never compiles this file.
  std::string rule;

  /// Records the switch, and lowers the finding to a note if nothing can turn that switch on.
  Finding &under(const Condition &condition);
  /// The one way in which what is unknown changes a severity: it makes a note. A `proviso`, such as "if this object
  /// is a cudaDeviceProp", says that the finding may be none at all, so it opens the message and no fix stays.
  Finding &doubt(std::string_view proviso = {});
  /// Offers no fix, and says why.
  void decline(std::string_view reason, std::string_view steps = {});
};

/// Something that a reader could not make out. It is reported, so that it never counts as clean.
struct Gap {
  Span span;
  std::string reason;

  bool isTotal = false; ///< Nothing of the file was read.
  /// What the gaps of one cause have in common. They are one note under these words, where there are several.
  std::string cause;

  static Gap total(Path file, std::string reason) { return {Span::whole(file), std::move(reason), true}; }
  auto operator<=>(const Gap &) const = default;
};

} // namespace culift
