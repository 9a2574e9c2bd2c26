#pragma once

#include "code/file_outline.h"
#include "rules/rule.h"
#include "rules/warp_calls/convergence.h"

#include "code/call_graph.h"
#include <map>
#include <set>
#include <string>
#include <vector>

namespace culift {

/// An expression for the lanes that take part in a warp call.
struct WarpMask {
  std::string expression;
  std::vector<Edit> declarations; ///< Of the variables that it needs.
  std::string assumption;         ///< Empty if the whole warp is sure to arrive.

  /// Where the active lanes were asked for, if they were.
  std::optional<Divergence> sampledIn;

  bool isFull() const;
};

/// One reading of a warp call: a header is read by many units, and a macro is used in many places.
struct WarpCallUse {
  const Unit *unit = nullptr;
  const Reference *reference = nullptr;
};

/// Works out masks. Calls in one divergent stretch share a variable, which is set where the stretch begins: asking for
/// the active lanes at each call would miss those still inside a branch just above it.
class WarpMasks {
public:
  explicit WarpMasks(const Project &project) : project_(project) {}

  /// A mask that is right for all of the uses of one written call.
  WarpMask maskFor(const std::vector<WarpCallUse> &uses);

private:
  WarpMask maskFor(const std::vector<WarpCallUse> &uses, Convergence::Trust trust);
  bool isCompiledWith(const Function &function, Span call, Span declaration);
  WarpMask derive(const Function &function, std::span<const Divergence> around);
  std::optional<WarpMask> voteOnCondition(const Function &function, std::span<const Divergence> around);
  WarpMask sampleAtStart(const Function &function, const Divergence &divergence);
  void gatherLanes(const Unit &unit, const Function &function, const Divergence &divergence,
                   std::set<const Node *> &gathered, std::vector<Edit> &edits);
  void gatherLanesBefore(const Unit &unit, const Function &function, const NodePath &path,
                         std::set<const Node *> &gathered, std::vector<Edit> &edits);
  std::string nameFor(const Function &function, Span place, const std::string &value);

  const Project &project_;
  std::map<std::pair<const Unit *, Convergence::Trust>, Convergence> units_;

  std::map<std::pair<Span, std::string>, std::string> names_; ///< By place and value.
  std::map<Span, std::set<std::string>> takenNames_;          ///< By function.
};

} // namespace culift
