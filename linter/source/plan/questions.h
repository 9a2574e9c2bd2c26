#pragma once

// A unit is worth parsing only if its text could hold a finding. The tokens of a file tell whether it has such a
// question; only Clang answers it.

#include "source/plan/device_outline.h"
#include "source/plan/unit_plan.h"

namespace culift {

class Questions {
public:
  /// `sources` are all the files that any unit may read.
  Questions(const Settings &settings, const Files &files, std::vector<Path> sources);

  /// The files of the unit whose own text has a question.
  std::vector<Path> askingFiles(const PlannedUnit &unit);
  /// Whether the unit may need device code of another, or define what another does too.
  bool mayLink(const PlannedUnit &unit);
  /// The names of the device functions, kernels and variables that other units could use.
  std::vector<llvm::StringRef> exportsOf(Path file);

private:
  struct Signs {
    bool asks = false;
    bool asksOnOldGpus = false;
    std::vector<llvm::StringRef> askingOwners; ///< It asks if the unit also spells one of these, as "cub" for "Max".
    DeviceOutline device;
    std::vector<const DeviceOutline::Entity *> open; ///< Declared, and not defined in the same file.
  };

  void addName(llvm::StringRef name, bool countsOnlyOnDevice);
  void addPastingMacros();
  bool asksByShape(Path file) const;
  const Signs &signsOf(Path file);
  bool isDefinedTwice(llvm::StringRef name);

  const Files &files_;
  Version target_;
  std::vector<Path> sources_;
  WordSet names_, ownNames_, oldGpuWords_;
  llvm::DenseMap<llvm::StringRef, llvm::SmallVector<llvm::StringRef, 1>> owners_;
  DeviceWords device_;
  std::unordered_map<Path, Signs> signs_;
  std::optional<llvm::DenseMap<llvm::StringRef, int>> definitionCounts_;
};

} // namespace culift
