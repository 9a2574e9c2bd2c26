#pragma once

#include "knowledge/api.h"
#include "model/source_facts.h"
#include "rules/rule.h"

#include <string>
#include <vector>

namespace culift {

/// A use of a name from the knowledge base.
struct ApiUse {
  const Unit &unit;
  const Reference &reference;
  Api api;
  Successor successor;
};

/// The uses of names that have no rule of their own and satisfy `wanted`, each place once for each condition.
std::vector<ApiUse> apiUses(const Project &project, llvm::function_ref<bool(const Api &)> wanted);

/// Whether a name of Thrust or CUB that is written without its namespace may well be the standard library's or CUDA's.
bool mayBeNamesake(const Project &project, const Unit &unit, const Reference &reference);

/// "was removed in CUDA 13.0", or a looser phrase where the release is not known exactly.
std::string removalPhrase(const Api &api);

/// An error if the target lacks the name, a warning if it may; nothing else is filled in about the place.
Finding removalFinding(const Api &api, const Successor &successor, Version target);
Finding deprecationFinding(const Api &api, const Successor &successor);

/// Lowers the finding to a note without a fix if the reference may mean something of the project's own.
void weighCertainty(const Reference &reference, Finding &finding);

} // namespace culift
