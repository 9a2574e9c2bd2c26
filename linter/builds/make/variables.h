#pragma once

#include "builds/target_machine.h"

#include <memory>
#include <unordered_map>

namespace culift::make {

/// In rising order of precedence.
enum class Origin { Default, Environment, File, CommandLine, Override };

struct Variable {
  TracedText value;
  Origin origin = Origin::File;
  bool isRecursive = true;
  bool appendsToOuter = false; ///< A target's own +=.
  bool isPrivate = false;
  bool tellsMachine = false; ///< It follows from what is installed.
  bool isDerived = false;    ///< It is built up or worked out, so it is no switch.
};

/// Entries are shared, so that a table is cheap to copy at a conditional that cannot be decided.
using VariableTable = std::unordered_map<std::string, std::shared_ptr<Variable>>;

/// The variables of a target, then those of the targets that need it.
struct Scope {
  const VariableTable *table = nullptr;
  const Scope *outer = nullptr;
  bool isInherited = false;
};

/// What is sure after one of two branches: a variable that they leave different becomes partly unknown.
void mergeVariables(VariableTable &table, const VariableTable &other, Span cause);

} // namespace culift::make
