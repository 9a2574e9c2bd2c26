#pragma once

#include "model/files.h"
#include "model/settings.h"
#include "model/source_facts.h"

#include <set>
#include <unordered_set>

namespace culift {

/// What the units parsed so far have shown that makes others worth parsing.
class Leads {
public:
  Leads(const Settings &settings, const Files &files) : settings_(settings), files_(files) {}

  void learnFrom(const Unit &unit, bool isLoneHeader);

  bool concernAll() const { return concernAll_; }
  /// Whether a finding or its fix may change with any unit that reads the file.
  bool concernIncluders(Path file, Language language) const;
  /// Whether the file uses what needs a flag or a folder from a build, which may already suit Thrust, CUB and libcu++.
  bool concernBuild(Path file, bool suitsCccl) const {
    return filesOfBuild_.contains(file) || (!suitsCccl && filesWithCccl_.contains(file));
  }

private:
  const Settings &settings_;
  const Files &files_;
  std::unordered_set<Path> filesOfInterest_, filesOfBuild_, filesWithCccl_;
  std::set<std::string> neededNames_;
  /// Of interest only for their device code, which a host source never compiles.
  std::unordered_set<Path> deviceFiles_;
  std::set<std::string> deviceNames_;
  bool concernAll_ = false;
};

} // namespace culift
