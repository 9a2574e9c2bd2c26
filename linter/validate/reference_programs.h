#pragma once

#include "fix/fixer.h"
#include "machine/toolkits.h"
#include "text/disk_cache.h"
#include "validate/recipe.h"
#include "validate/runner.h"

namespace culift {

/// Rewrites the device-side waits of the sources in a folder, as `culift fix --unsafe` would.
using Migrator = std::function<FixResult(Path folder)>;

/// The programs of kernels/, in a folder of the workspace. Each method is one step of a validation.
class References {
public:
  References(Runner &runner, Path folder, Toolkit toolkit, Environment environment, Path cache)
      : runner_(runner), folder_(folder), toolkit_(std::move(toolkit)), environment_(std::move(environment)),
        cache_(cache, "references") {}

  /// Builds every program by the first recipe, and one program by each of the others.
  ValidationStep build(const std::vector<Recipe> &recipes, const Migrator &migrate);
  /// Skipped if there is no GPU; failed if there is one that the toolkit's programs cannot use.
  ValidationStep findGpu(const Recipe &recipe);
  ValidationStep run();

private:
  struct Built {
    std::string name;
    std::string title;
    Path object;
  };

  llvm::Error unpack() const;
  /// Runs a build's command, unless the cache has what the same compilers made by it. Nothing if `outputs` are there.
  std::optional<ProcessResult> failureToMake(const std::string &title, const std::string &command,
                                             const std::vector<Path> &outputs);
  ValidationStep migrateLegacyForms(const Migrator &migrate);
  std::vector<std::string> causesOf(const Built &program, std::string_view output) const;

  Runner &runner_;
  Path folder_;
  Toolkit toolkit_;
  Environment environment_;
  DiskCache cache_;
  std::vector<Built> built_;
  int gpu_ = 0; ///< 90 for sm_90, once it is found.
};

} // namespace culift
