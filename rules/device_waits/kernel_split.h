#pragma once

#include "rules/device_waits/after_wait.h"
#include "rules/device_waits/launch_counts.h"
#include "rules/device_waits/live_values.h"
#include "rules/rule.h"

namespace culift {

/// A statement of a kernel that waits for the kernel's children.
struct Wait {
  const Unit *unit = nullptr;
  const Function *kernel = nullptr;
  CallStatement statement;
  /// It calls a function that launches before it waits, so the call has to stay.
  bool mustStay = false;
};

/// How a kernel is cut in two at a wait.
struct Split {
  Resumption resumption = Resumption::EachThread;
  Geometry geometry;
  std::vector<Stretch> stretches;   ///< What moves.
  std::vector<const Node *> guards; ///< Early returns that the second kernel repeats.
  std::vector<const Node *> kept;   ///< Later statements that destroy a stream or an event, which cannot move.
  bool movesWait = false;           ///< The statement uses the wait's status, so it moves too.
  LiveValues live;
};

/// Decides how the code `after` a wait can move to a second kernel. The error says why it cannot.
llvm::Expected<Split> planSplit(const Project &project, const Wait &wait, std::vector<Stretch> after);

std::vector<const Node *> movedStatements(const Wait &wait, const Split &split);

} // namespace culift
