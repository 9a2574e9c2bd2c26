#pragma once

#include "machine/gpus.h"
#include "machine/host_compiler.h"
#include "machine/toolkits.h"

namespace culift {

/// The toolkit that one of the usual means of choosing leads to.
struct ToolkitSelection {
  enum class Means { SearchPath, Variable, Link, LibraryPath };

  Means means = Means::SearchPath;
  std::string name; ///< "PATH", "CUDA_HOME" or the link's path.
  Path path;        ///< Empty if it is not set, or holds nothing of CUDA.
  std::optional<Version> release;
};

struct InstalledToolkit {
  Toolkit toolkit;
  std::vector<ToolkitPart> oddParts; ///< Those of another release than its nvcc.
};

/// All that the machine has to do with CUDA, without judgement.
struct MachineSurvey {
  std::vector<InstalledToolkit> toolkits;
  std::vector<ToolkitSelection> selections;
  Path stubFolder; ///< One in LD_LIBRARY_PATH whose stub would be loaded in place of the driver.
  std::vector<HostCompiler> hostCompilers;
  GpuDriver driver;
};

/// The usual folders of toolkits are looked for under `sysroot`.
MachineSurvey surveyMachine(Path sysroot);

} // namespace culift
