#pragma once

#include "code/prerequisites.h"
#include "model/source_facts.h"

namespace culift {

/// Gives the draft a fix that sends the call through its wrapper from rules/data/wrappers.tsv, if there is one.
/// The arguments stay as written, so it works in macros and evaluates each once.
void callThroughWrapper(const Project &project, const Reference &call, std::string_view library, Draft &draft);

} // namespace culift
