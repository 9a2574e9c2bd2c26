#pragma once

#include "fix/fixer.h"
#include "machine/toolkits.h"
#include "validate/recipe.h"
#include "validate/runner.h"

namespace culift {

/// Rewrites the device-side waits of the sources in a folder, as `culift fix --unsafe` would.
using Migrator = std::function<FixResult(Path folder)>;

/// The programs of kernels/, in a folder of the workspace. Each method is one step of a validation.
class References {
public:
  References(Runner &runner, Path folder, Toolkit toolkit, Environment environment)
      : runner_(runner), folder_(folder), toolkit_(std::move(toolkit)), environment_(std::move(environment)) {}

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
  ValidationStep migrateLegacyForms(const Migrator &migrate);
  std::vector<std::string> causesOf(const Built &program, std::string_view output) const;

  Runner &runner_;
  Path folder_;
  Toolkit toolkit_;
  Environment environment_;
  std::vector<Built> built_;
  int gpu_ = 0; ///< 90 for sm_90, once it is found.
};

} // namespace culift
