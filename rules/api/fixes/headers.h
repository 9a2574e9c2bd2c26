#pragma once

#include "knowledge/api.h"
#include "model/source_facts.h"
#include "rules/rule.h"

namespace culift {

/// An #include of a header from the knowledge base.
struct HeaderUse {
  const Unit &unit;
  const Include &include;
  Api api;
  Successor successor;
};

/// Those that satisfy `wanted`, and that neither the project nor its include path supplies.
std::vector<HeaderUse> headerUses(const Project &project, llvm::function_ref<bool(const Api &)> wanted);

/// `finding` at the include, with the fix or the advice that its successor's row asks for.
Finding withHeaderFix(const Project &project, const HeaderUse &use, Finding finding);

} // namespace culift
