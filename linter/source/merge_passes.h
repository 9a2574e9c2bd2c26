#pragma once

#include "source/preprocess/pass.h"

#include <set>

namespace culift {

/// A variant that meets only what the unit as configured met can show no new reference, and is not parsed.
using WatchedPlaces = std::set<uint64_t>;

/// Runs one pass for an architecture. The function says whether a pass would show something new.
using ReadPass = llvm::function_ref<PassResult(int, llvm::function_ref<bool(const PassResult &)>)>;

struct MergedPasses {
  Unit unit;
  std::vector<Gap> gaps;
  std::vector<HidingMacros> hidingMacros;
  std::vector<CodePlace> places;
  WatchedPlaces watchedPlaces;
  bool hitErrorDirective = false;
};

/// Reads the job for the host and for each architecture that it can tell apart, and makes one unit of that.
MergedPasses mergePasses(const ParseJob &job, ReadPass readPass, const WatchedPlaces &known);

void addChoices(const PassResult &pass, int architecture, std::vector<ArchitectureChoice> &choices);

} // namespace culift
