#pragma once

#include "model/files.h"
#include "source/job.h"

#include <functional>
#include <llvm/ADT/IntrusiveRefCntPtr.h>

namespace clang {
class FileManager;
}

namespace culift {

/// What one compiler pass sees. `Passes` are left empty: the caller knows which pass this was.
struct PassResult {
  /// Includes and macro tests always; the rest only if the pass was parsed.
  Unit unit;
  std::vector<Gap> gaps;
  uint64_t fingerprint = 0;   ///< Equal for passes that see the same tokens.
  uint64_t watchedPlaces = 0; ///< Equal for passes that meet the same watched names in the same places.
  bool looksAtArchitecture = false;
  bool followsCallers = true;          ///< See NeededBodies.
  std::vector<int> architectureBounds; ///< The numbers in the conditions that used the value of __CUDA_ARCH__.
  bool includesToolkit = false;
  bool isForOtherVendor = false;
  bool hitErrorDirective = false;
  std::vector<HidingMacros> hidingMacros;
  std::vector<CodePlace> places; ///< See ParseResult::read.
};

/// Runs the passes over one unit, which share what they learn of folders and files.
class PassRunner {
public:
  PassRunner(const Files &files, const std::vector<std::string> &probedHeaders);
  ~PassRunner();

  /// Preprocesses the job for the host (`architecture` 0) or one GPU, and parses it if `shouldParse` says so.
  PassResult read(const ParseJob &job, int architecture, llvm::function_ref<bool(const PassResult &)> shouldParse);
  /// Follows only the directives, to learn which branches it takes. That is complete only for the files in `whole`.
  PassResult skim(const ParseJob &job, int architecture, llvm::ArrayRef<Path> whole);
  /// A skim that also gives the fingerprint of the job's telling files alone.
  PassResult glance(const ParseJob &job, int architecture);

private:
  const Files &files_;
  llvm::IntrusiveRefCntPtr<clang::FileManager> fileManager_;
};

} // namespace culift
