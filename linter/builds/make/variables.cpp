#include "builds/make/variables.h"

namespace culift::make {

void mergeVariables(VariableTable &table, const VariableTable &other, Span cause) {
  for (const auto &[name, variable] : other)
    table.try_emplace(name);
  for (auto &[name, own] : table) {
    const auto found = other.find(name);
    const std::shared_ptr<Variable> theirs = found == other.end() ? nullptr : found->second;
    if (own == theirs)
      continue;
    Variable merged = own ? *own : *theirs;
    merged.value = commonGround(own ? own->value : TracedText(), theirs ? theirs->value : TracedText(), cause);
    merged.isRecursive |= theirs && theirs->isRecursive;
    merged.tellsMachine = true;
    own = std::make_shared<Variable>(std::move(merged));
  }
}

} // namespace culift::make
