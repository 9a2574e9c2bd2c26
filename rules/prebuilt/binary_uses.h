#pragma once

#include "model/binary_facts.h"
#include "program/link_graph.h"
#include "rules/rule.h"

#include <set>
#include <vector>

namespace culift {

/// One way in which a binary that is on the disk today would end up in the upgraded program.
struct BinaryUse {
  enum class Role {
    Linked,
    Kept,    ///< Make holds it to be up to date, and no known link takes it.
    Loaded,  ///< A cubin, fatbin or PTX file that a source names.
    Stray,   ///< Nothing uses it.
    Unknown, ///< The project has no build that was understood.
  };

  Role role = Role::Stray;
  Path file;
  const BinaryFile *binary = nullptr;
  const Link *link = nullptr;
  const Input *input = nullptr; ///< Where a command names it.
  const Step *madeBy = nullptr; ///< The Make recipe that can remake it.
  Condition condition;
  /// What the link, and all that is compiled for it, asks for and the target still builds.
  std::set<int> architectures;

  /// The step whose device linker reads it, if one does. For an object that is only kept, its own compile stands in.
  const Step *deviceLink() const;
};

/// Points into the project and the graph.
std::vector<BinaryUse> findBinaryUses(const Project &project, const LinkGraph &graph);

/// The architectures that an nvcc command asks for and the target still builds. Empty if it names none.
std::set<int> architecturesAskedBy(const Step &step, Version target);

/// Whether the binary itself, another in its link or one of the project's sources defines that symbol of the toolkit.
bool isDefinedNearby(const Project &project, const BinaryUse &use, const std::string &symbol);

} // namespace culift
