#pragma once

#include "code/nearby_tokens.h"
#include "code/prerequisites.h"
#include "rules/api/api_uses.h"

namespace culift {

/// What the fixes of one use of a removed or deprecated name work from.
struct ApiFixer {
  const Project &project;
  NearbyTokens &tokens;
  const ApiUse &use;
  Draft &draft;

  std::string_view text(Span span) const { return project.files.text(span); }
  /// Sets the fix, which is unsafe if the successor states an assumption.
  void propose(std::string summary, std::vector<Edit> edits) const;
  void assume(std::string_view assumption) const { draft.finding.fix->assume(assumption); }
  void decline(std::string_view reason) const { draft.finding.decline(reason); }
};

/// Gives the draft the fix that the successor's row asks for, or the reason why there is none.
void proposeFix(const ApiFixer &fixer);

// One for each kind of Successor::Fix that edits a use, grouped by the file that defines it.
void fixByRenaming(const ApiFixer &fixer);
void fixByRewritingCall(const ApiFixer &fixer);
void fixIdentity(const ApiFixer &fixer);

void fixByDefining(const ApiFixer &fixer);
void fixCaseLabel(const ApiFixer &fixer);

void fixByQueryingAttribute(const ApiFixer &fixer);
void fixByReadingMember(const ApiFixer &fixer);

void fixBaseClass(const ApiFixer &fixer);

void fixStreamContext(const ApiFixer &fixer);

} // namespace culift
