#pragma once

// A unit is worth parsing only if its text could hold a finding. The tokens of a file tell whether it has such a
// question; only Clang answers it.

#include "source/plan/device_outline.h"
#include "source/plan/include_graph.h"
#include "source/plan/token_signs.h"
#include "source/plan/unit_plan.h"

namespace culift {

bool isCcclHeader(llvm::StringRef name);

class Questions {
public:
  /// `sources` are all the files that any unit may read.
  Questions(const Settings &settings, const Files &files, const BuildFacts &build, std::span<const PlannedUnit> units,
            std::vector<Path> sources);

  /// The files of the unit whose own text has a question.
  std::vector<Path> askingFiles(const PlannedUnit &unit, const IncludeGraph &graph);
  /// Where the questions of such a file stand.
  const Sites &sitesOf(Path file);
  /// Whether its answer hangs on the architectures of each build: it defines a function that the toolkit may have too,
  /// or it may count on a warp in lockstep, which makes it unsafe to raise any list that it is compiled for.
  bool concernsEachBuild(Path file, const PlannedUnit &unit);
  /// Whether the unit may need device code of another, or define what another does too.
  bool mayLink(const PlannedUnit &unit);
  /// The names of the device functions, kernels and variables that other units could use.
  std::vector<llvm::StringRef> exportsOf(Path file);

private:
  /// The first word of a qualifier, and the last if there are several.
  using Owner = std::pair<llvm::StringRef, llvm::StringRef>;

  struct Signs {
    bool asks = false;
    bool asksOnOldGpus = false;
    bool mayNeedLockstep = false;
    bool asksByShape = false;
    /// It has the name of a member of these, as "Max" of "cub". True if it may name the owner too.
    std::map<Owner, bool> askingOwners;
    SymbolArguments symbols;
    std::vector<llvm::StringRef> askingHeaders; ///< It asks unless they are the project's own.
    std::vector<llvm::StringRef> versionTests;  ///< It asks unless the unit is sure to define these.
    std::set<llvm::StringRef> clashingNames;
    std::set<uint32_t> askingIncludes; ///< By their offsets.
    DeviceOutline device;
    std::vector<const DeviceOutline::Entity *> open; ///< Declared, and not defined in the same file.
  };

  void addName(llvm::StringRef name, bool countsOnlyOnDevice);
  void addMacros();
  bool asksByShape(Path file) const;
  const Signs &signsOf(Path file);

  const WordSet &spellingsOf(llvm::StringRef owner);
  bool maySpell(llvm::StringRef owner, Path file);
  bool mayNameMemberOf(llvm::StringRef owner, const IncludeGraph &graph);
  bool mayLackMacro(llvm::StringRef macro, Path tester, const PlannedUnit &unit, const IncludeGraph &graph) const;
  const std::vector<Path> &definersOf(llvm::StringRef name);
  bool mayNeed(const DeviceOutline::Entity &declaration, Path declarer, const PlannedUnit &unit);
  /// The files of the units that may read it.
  const std::set<Path> &sourcesWith(Path file);
  /// Whether another source of one of its links may define it too.
  bool isDefinedTwice(llvm::StringRef name, Path source);
  bool shareLink(Path one, Path other);

  const Files &files_;
  const BuildFacts &build_;
  std::span<const PlannedUnit> units_;
  std::unordered_map<Path, std::set<Path>> sourcesWith_;
  Version target_;
  std::optional<std::unordered_map<Path, std::set<size_t>>> links_; ///< That each source goes into.
  std::vector<Path> sources_;
  std::unordered_map<Path, Sites> sites_;
  WordSet names_, fields_, provided_, symbolCalls_, macros_, versionMacros_, volatileWords_{"volatile"},
      architectureWords_{"__CUDA_ARCH__"};
  llvm::DenseMap<llvm::StringRef, std::unordered_map<Path, bool>> dropsQualifier_;
  llvm::DenseMap<llvm::StringRef, llvm::SmallVector<Owner, 1>> owners_;
  std::map<llvm::StringRef, WordSet> spellings_;
  DeviceWords device_;
  std::unordered_map<Path, Signs> signs_;
  llvm::DenseMap<llvm::StringRef, std::vector<Path>> definers_; ///< Of device code, by name.
};

} // namespace culift
