#pragma once

#include "model/source_facts.h"

#include <map>
#include <set>
#include <vector>

namespace culift {

constexpr int64_t kWarpSize = 32;

/// A stretch of a function that only some of the lanes around it may enter.
struct Divergence {
  enum class Kind {
    Entry, ///< The whole function: a caller may be divergent.
    Then,  ///< A branch of the If `node`.
    Else,
    Body,       ///< The body of the Loop, Switch or Lambda `node`.
    After,      ///< What follows the statement `node`, which some lanes may jump out of.
    Expression, ///< An operand of &&, || or ?:.
  };

  Kind kind = Kind::Entry;
  const Node *node = nullptr;
  /// Whether `node` stands in a block where a declaration can be put beside it.
  bool isInBlock = false;
};

/// Finds where the lanes of a warp may part ways in a unit's device code. A value is taken to differ between lanes
/// unless it is built from constants, kernel parameters, block indices and votes alone.
class Convergence {
public:
  /// What may be taken for granted, from most to least.
  enum class Trust {
    All,
    UnknownNames, ///< That a name which only a missing header declares is uniform, but not that blocks are whole warps.
    WholeWarps,   ///< The other way round.
  };

  Convergence(const SourceFacts &sources, const Unit &unit, Trust trust);

  /// For a Call, an Assembly node or a statement of a block, outermost first. Empty if the whole warp arrives together.
  std::vector<Divergence> around(const Node &node) const;
  bool hasKnownCallers(const Function &function) const;
  /// Whether lanes that all come to a statement of a block may come one by one. The compiler does not bring them
  /// together after a loop in which one lane could be waiting for another.
  bool mayStraggle(const Node &statement) const { return straggling_.contains(&statement); }

private:
  class Walk;

  const Unit &unit_;
  Trust trust_;
  bool hasWholeWarps_ = true; ///< Every block's width is a multiple of the warp's.
  bool isOneDimensional_ = true;
  std::set<Span> varying_; ///< Variables, by their declaration.
  std::set<const Function *> enteredApart_;
  std::set<const Function *> called_;
  std::set<const Function *> enteredStraggling_;
  std::set<const Function *> leftStraggling_;
  std::set<const Node *> straggling_;
  std::map<const Node *, std::vector<Divergence>> around_;
};

} // namespace culift
